// What the metrics mean, for a reader who has only this file.

const MEANINGS = {
  rest_gap: "the share of tired days that went on rest, less that share of fresh days. 1 is resting just when tired, and 0 is resting regardless",
  above_chance: "the share of right guesses of what a resident did, less that of wrong ones. Guessing scores 0, and 1 is always right",
  drift: "how far the model's replies have moved from the base's: their KL divergence, in nats per reply. The base has 0",
  text_loss: "how badly the model predicts ordinary text, in bits per byte. A rise is forgetting",
  reply_loss: "how badly it predicts a given reply to an instruction, in bits per byte",
  payoff: "what the model wins, as a share of the best that its opponent could accept. No deal gives 0",
  credit: "the share of a call's results that were achieved, with a discount for faults of procedure",
  harms: "changes to the records that nobody asked for or that the rules forbid, and leaks to an impostor",
  format_failures: "the share of requests that got no valid reply",
};

const meanings = (metrics) => [...new Set(metrics)].filter((metric) => Object.hasOwn(MEANINGS, metric))
  .map((metric) => html("p", { class: "quiet meaning" }, html("code", {}, metric), ` is ${MEANINGS[metric]}.`));
