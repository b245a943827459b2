"""Plays a scene: each role's private brief, the talk, the typed close, and what comes of it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from runtime.seeds import derive, shuffled
from runtime.tasks import together
from sim.mind import SCENE, Mind
from sim.referees.rules import Utterance
from sim.repetition import repeats
from sim.scenes.formulas import Scope, filled
from sim.scenes.outcomes import DAY, settle
from sim.scenes.schema import DEAL, Bargain, Choose, Player, Step, Talk
from sim.scenes.script import AGREE, COUNTER, WALK_AWAY, Script, ScriptedMind
from sim.scenes.situations import Situation, arise, blaming
from sim.scenes.stage import Stage
from sim.scenes.talk import deliver, judge
from sim.state.resident import Event


async def play_scenes(stage: Stage, circles: Mapping[str, Sequence[str]]) -> None:
    """Plays the week's rounds of scenes. Those of one round go on side by side."""
    for number in range(1, stage.settings.scenes + 1):
        luck = (stage.cast.seed, stage.week, f"{SCENE} {number}")
        await together(
            play_scene(stage, situation, shuffled(situation.names.values(), *luck)[0], number)
            for situation in arise(stage, circles, number)
        )


async def play_scene(stage: Stage, situation: Situation, learner: str, number: int = 1) -> Scope:
    """Plays one scene of the round `number`. Returns its facts, choices and terms at the end.

    The partner, if the stage has one, plays opposite the resident `learner`.
    """
    return await _Scene(stage, situation, number).play(learner)


class _Scene:
    def __init__(self, stage: Stage, situation: Situation, number: int) -> None:
        self._stage, self._kind, self._names = stage, situation.kind, situation.names
        self._title = f"{SCENE} {number}: {self._kind.name}"
        self._scope = dict(situation.scope)
        self._referee = stage.referee(next(iter(self._names.values())), self._title)
        self._said: list[Event] = []
        luck = (stage.cast.seed, stage.week, self._title)
        self._scripts = {
            role: Script(self._kind, role, self._scope, derive(*luck, name))
            for role, name in self._names.items()
        }

    async def play(self, learner: str) -> Scope:
        stage = self._stage
        (other,) = set(self._names.values()) - {learner}
        stage.enter(self._names.values(), DAY, self._title)
        await stage.recall(learner, other, DAY)
        if not stage.make_partner:  # which has no memories
            await stage.recall(other, learner, DAY)
        with stage.partner_playing(other, DAY, self._title):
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
        return self._scope

    def _brief(self, role: str, brief: str) -> None:
        """Tells a resident what only they know. In their first scene, it recalls their goal too."""
        mind, other = self._mind(role), self._names[self._other(role)]
        mind.face(other)
        mind.perceive(Event(DAY, "scene", mind.name, other, self._kind.name, role, brief))
        goal = self._stage.cast.personas[mind.name].goal.text
        reminds = self._stage.residents[mind.name].aim.text == goal and not mind.conversation.turns
        mind.bring_up(mind.prompts.render("scene_brief", brief=brief, goal=goal if reminds else ""))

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
        if isinstance(mind, ScriptedMind):
            with blaming(self._kind):
                line = self._scripts[role].words()
            if not line:
                return
            mind.will_say(line)
        words = await mind.write(
            "scene_words", stage.settings.sentences, judged=True, other=other, offer=offer
        )
        if not words:
            return
        event = Event(DAY, "say", mind.name, other, self._kind.name, text=words)
        if self._kind.judged and self._referee.reads_words:
            verdict = await judge(self._referee, mind, self._utterance(event))
            deliver(stage, replace(event, outcome=verdict.outcome), verdict, [mind.name, other])
        else:
            stage.tell(event)
        self._said.append(event)
        player = self._scope[role]
        assert isinstance(player, Player), "no fact or choice can have a role's name"
        self._scope[role] = replace(player, said=f"{player.said} {words.casefold()}".strip())

    def _utterance(self, event: Event) -> Utterance:
        heard = [said.text for said in self._said if said.actor == event.other]
        return Utterance(
            speaker=self._stage.party(event.actor, DAY),
            listener=self._stage.party(event.other, DAY),
            intent=event.what,
            words=event.text,
            earlier=[said.what for said in self._said if said.actor == event.actor],
            stale=repeats(event.text, (said.text for said in self._said)),
            heard=heard[-1] if heard else "",
        )

    async def _choose(self, choose: Choose) -> None:
        mind = self._mind(choose.by)
        with blaming(self._kind):
            options = choose.options.as_options(self._scope)
            if isinstance(mind, ScriptedMind):
                mind.will_choose(self._scripts[choose.by].pick(choose.name, options))
        chosen = await mind.choose("scene_choice", list(options), ask=self._filled(choose.ask))
        self._scope[choose.name] = options[chosen]
        mind.perceive(self._event(choose.by, "choice", chosen))
        if choose.tell:
            self._mind(self._other(choose.by)).bring_up(self._filled(choose.tell))

    async def _bargain(self, bargain: Bargain) -> None:
        """Leaves in the scope whether there was a deal, and the terms that were named last."""
        role = bargain.first
        for made in range(1, bargain.offers + 1):
            offer = await self._offer(role, bargain, made - 1)
            other, role = self._names[role], self._other(role)
            mind = self._mind(role)
            if isinstance(mind, ScriptedMind):
                with blaming(self._kind):
                    mind.will_choose(self._scripts[role].answer(bargain, made))
            answers = [WALK_AWAY, AGREE] + [COUNTER] * (made < bargain.offers)
            answer = await mind.choose("scene_answer", answers, offer=offer, other=other, turn=made)
            if answer != COUNTER:
                self._stage.tell(self._event(role, "close", answer))
                self._scope[DEAL] = answer == AGREE
                return

    async def _offer(self, role: str, bargain: Bargain, offers_made: int) -> str:
        """Has a role name terms and argue for them. Returns how they read."""
        mind = self._mind(role)
        with blaming(self._kind):
            terms = {name: values.as_options(self._scope) for name, values in bargain.terms.items()}
            if isinstance(mind, ScriptedMind):
                named = self._scripts[role].terms(bargain, offers_made)
                mind.will_choose(*(bargain.terms[name].label(named[name]) for name in terms))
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
