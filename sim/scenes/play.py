"""Plays a scene: each role's private brief, the talk, the typed close, and what comes of it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from runtime.seeds import shuffled
from runtime.tasks import together
from sim.mind import SCENE, Mind
from sim.referees.rules import Utterance
from sim.repetition import repeats
from sim.scenes.formulas import filled
from sim.scenes.outcomes import DAY, settle
from sim.scenes.schema import DEAL, Bargain, Choose, Player, Step, Talk
from sim.scenes.situations import Situation, arise, blaming
from sim.scenes.stage import Stage
from sim.scenes.talk import deliver
from sim.state.resident import Event

_WALK_AWAY, _AGREE, _COUNTER = "walk away", "agree", "name other terms"


async def play_scenes(stage: Stage, circles: Mapping[str, Sequence[str]]) -> None:
    """Plays the week's rounds of scenes. Those of one round go on side by side."""
    for number in range(1, stage.settings.scenes + 1):
        stage.enter(stage.cast.names, DAY, f"{SCENE} {number}")
        situations = arise(stage, circles, number)
        await together(_Scene(stage, situation, number).play() for situation in situations)


class _Scene:
    def __init__(self, stage: Stage, situation: Situation, number: int) -> None:
        self._stage, self._kind, self._names = stage, situation.kind, situation.names
        self._number = number
        self._scope = dict(situation.scope)
        self._referee = stage.referee(next(iter(self._names.values())), SCENE, number)
        self._said: list[Event] = []

    async def play(self) -> None:
        stage, scene = self._stage, f"{SCENE} {self._number}"
        learner, other = shuffled(self._names.values(), stage.cast.seed, stage.week, scene)
        await stage.recall(learner, other, DAY)
        if not stage.make_partner:  # which has no memories
            await stage.recall(other, learner, DAY)
        with stage.partner_playing(other, DAY, scene):
            for role, brief in self._kind.roles.items():
                self._brief(role, self._filled(brief))
            for step in self._kind.steps:
                await self._take(step)
        with blaming(self._kind):
            told = settle(stage, Situation(self._kind, self._names, self._scope))
        # Whoever the partner played has no scene in their own conversation for it to follow.
        for name in [learner] if stage.make_partner else [learner, other]:
            for text in told:
                stage.minds[name].bring_up(text)

    def _brief(self, role: str, brief: str) -> None:
        """Tells a resident what only they know, and reminds them of their own goal."""
        mind, other = self._mind(role), self._names[self._other(role)]
        mind.face(other)
        mind.perceive(Event(DAY, "scene", mind.name, other, self._kind.name, role, brief))
        me = self._stage.residents[mind.name]
        persona = self._stage.cast.personas[mind.name]
        mind.bring_up(mind.prompts.render("scene_brief", brief=brief, me=me, persona=persona))

    async def _take(self, step: Step) -> None:
        if step.talk:
            await self._talk(step.talk)
        if step.choose:
            await self._choose(step.choose)
        if step.bargain:
            await self._bargain(step.bargain)

    async def _talk(self, talk: Talk) -> None:
        role = talk.first
        for _ in range(talk.turns):
            await self._speak(role)
            role = self._other(role)

    async def _speak(self, role: str, offer: str = "") -> None:
        """Has a role say something to the other, in support of an `offer` if there is one."""
        stage, mind, other = self._stage, self._mind(role), self._names[self._other(role)]
        words = await mind.write(
            "scene_words", stage.settings.sentences, judged=True, other=other, offer=offer
        )
        if not words:
            return
        event = Event(DAY, "say", mind.name, other, self._kind.name, text=words)
        if self._kind.judged and self._referee.reads_words:
            await self._judge(mind, event)
        else:
            stage.tell(event)
        self._said.append(event)
        player = self._scope[role]
        assert isinstance(player, Player), "no fact or choice can have a role's name"
        self._scope[role] = replace(player, said=f"{player.said} {words.casefold()}".strip())

    async def _judge(self, mind: Mind, event: Event) -> None:
        stage = self._stage
        own = [said for said in self._said if said.actor == event.actor]
        said = Utterance(
            speaker=stage.party(event.actor, DAY),
            listener=stage.party(event.other, DAY),
            intent=event.what,
            words=event.text,
            earlier=[each.what for each in own],
            stale=repeats(event.text, (each.text for each in self._said)),
        )
        verdict = await self._referee.utterance(said)
        if verdict.out_of_character:
            mind.flag_out_of_character()
        deliver(stage, replace(event, outcome=verdict.outcome), verdict, [event.actor, event.other])

    async def _choose(self, choose: Choose) -> None:
        with blaming(self._kind):
            options = choose.options.as_options(self._scope)
        mind = self._mind(choose.by)
        chosen = await mind.choose("scene_choice", list(options), ask=self._filled(choose.ask))
        self._scope[choose.name] = options[chosen]
        mind.perceive(self._event(choose.by, "choice", chosen))
        if choose.tell:
            self._mind(self._other(choose.by)).bring_up(self._filled(choose.tell))

    async def _bargain(self, bargain: Bargain) -> None:
        """Leaves in the scope whether there was a deal, and the terms that were named last."""
        role = bargain.first
        for made in range(1, bargain.offers + 1):
            offer = await self._offer(role, bargain)
            role = self._other(role)
            answers = [_WALK_AWAY, _AGREE] + [_COUNTER] * (made < bargain.offers)
            answer = await self._mind(role).choose(
                "scene_answer",
                answers,
                offer=offer,
                other=self._names[self._other(role)],
                turn=made,
            )
            if answer != _COUNTER:
                self._stage.tell(self._event(role, "close", answer))
                self._scope[DEAL] = answer == _AGREE
                return

    async def _offer(self, role: str, bargain: Bargain) -> str:
        """Has a role name terms and argue for them. Returns how they read."""
        with blaming(self._kind):
            terms = {name: values.as_options(self._scope) for name, values in bargain.terms.items()}
        mind = self._mind(role)
        # Amounts stay in order. Other options are shuffled, since a small model keeps to the first.
        listed = {
            name: [*shown] if bargain.terms[name].are_numbers else shuffled(shown, mind.luck, name)
            for name, shown in terms.items()
        }
        fields = {f"term {name}": list(options) for name, options in terms.items()}
        chosen = await mind.decide(
            "scene_offer", fields, ask=self._filled(bargain.ask), terms=listed
        )
        for name, options in terms.items():
            self._scope[name] = options[chosen[f"term {name}"]]
        offer = self._filled(bargain.offer)
        self._stage.tell(self._event(role, "offer", offer))
        await self._speak(role, offer)
        return offer

    def _event(self, role: str, kind: str, text: str) -> Event:
        other = self._names[self._other(role)]
        return Event(DAY, kind, self._names[role], other, self._kind.name, text=text)

    def _filled(self, text: str) -> str:
        with blaming(self._kind):
            return filled(text, self._scope)

    def _mind(self, role: str) -> Mind:
        return self._stage.minds[self._names[role]]

    def _other(self, role: str) -> str:
        return next(other for other in self._names if other != role)
