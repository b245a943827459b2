# What scripted residents say and think. Model-written.
# {name} and {place} come from the resident's own thread, and the rest from `slots`.
remarks:
  - "I lost my {thing} {when}."
  - "My {relative} sent me a {thing} {when}."
  - "A {animal} ran off with my {thing}."
  - "My {relative} has taken in a {animal}."
  - "I dreamt of a {animal} {when}."
  - "Could you mend a {thing} for my {relative}?"
news: ["there is news?", "something is afoot?"] # after "Have you heard that"
question: "does {place} matter to me?"
insights: # by their first words
  I think: ["{name} is {trait} at heart.", "{place} brings out my {trait} side."]
  I have learned that: ["{name} can be {trait}.", "{trait} people gather at {place}."]
  I care about: ["seeming {trait} to {name}.", "keeping {place} {quality}."]
  I should: ["be more {trait} with {name}.", "go to {place} when it is {quality}."]
  I feel: ["{trait} around {name}.", "best when {place} is {quality}."]
slots:
  thing: [scarf, kettle, ladder, lantern, basket, compass, teapot, wheelbarrow, clock, blanket]
  relative: [aunt, uncle, cousin, niece, nephew, godmother, grandfather]
  animal: [fox, goat, swan, ferret, terrier, magpie, donkey, hedgehog]
  when: [last night, on Monday, last spring, at New Year, this morning, years ago]
  trait: [patient, generous, stubborn, cheerful, shy, honest, curious, gentle, bold, playful]
  quality: [quiet, lively, tidy, friendly, warm, busy]
