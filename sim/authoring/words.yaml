# What the generator draws on. All of it is model-written, and fits any time and place: what is
# particular to a world comes in through {skill}, {pastime}, {workplace}, {haunt} and {good}.
given_names: >-
  Abeni Adela Adrian Aiko Akin Alba Aldo Alma Amara Amias Anders Anika Ansel Arash Arlo Asha Astrid
  Aurel Ayla Bao Basil Beatriz Benno Berit Bilal Blanca Bodhi Bruna Caio Calla Carys Casimir Cato
  Celeste Chidi Cleo Colm Cora Cyrus Dagny Dalia Danilo Dara Davit Delphine Dev Dilys Dmitri Dorit
  Eamon Ebba Edda Efrain Eleni Elio Emeka Enid Erez Esme Ewan Fabian Farah Femi Fenna Fidel Flora
  Freya Gael Gemma Gideon Gita Goran Greta Hadi Hana Hamish Hedda Hiro Honor Hugo Ida Idris Ilse
  Imani Imre Ingrid Ioan Isaura Ivo Jacinta Jalal Janek Jia Joaquim Jolene Jonas Juno Kaia Kamal
  Karin Keiko Kenji Kiran Klaus Laila Lars Leda Lennox Lien Linus Livia Lorcan Lucan Lupe Mabel Malik
  Manon Marek Maud Mei Milo Mina Moira Musa Nadia Nasser Neve Niko Nilu Noor Nuala Obi Odette Olaf
  Oona Orla Oskar Otto Paloma Pavel Perla Petra Pilar Priya Quentin Rafi Rana Ravi Renata Rhea Rohan
  Rosalind Rufus Ruta Sabine Salim Sanna Sefa Selim Shira Signe Silas Sora Sunil Tadeo Talia Tamsin
  Tariq Tekla Thabo Thea Tobias Tove Ulla Umar Una Uri Valentin Veda Vera Vidal Viggo Wanda Wei Wilma
  Wren Xavier Ximena Yara Yosef Yuki Yusra Zara Zeno Zofia Zuri
surnames: >-
  Abara Achterberg Aldana Amsel Arkwell Ashgrove Bakari Balint Barros Bellweather Birkett Bondar
  Brandvold Calloway Carvalho Castell Chaudry Corrigan Crane Dacosta Dahlin Darrow Demir Dragan
  Dunmore Eberle Ekwueme Elstow Enriquez Falk Farrant Fenwick Ferreira Fontaine Galloway Garrick
  Ghali Greaves Haddad Halloran Harada Hartigan Holm Ibarra Ikeda Ingram Iwu Jansky Jarrah Joshi
  Kaminer Kariuki Kessler Kovar Kwan Lacroix Lindqvist Lomax Loyola Madsen Mahlangu Marlow Mbatha
  Medrano Moravec Nakai Navarro Nesbit Novak Nyberg Oakes Odum Okada Orlov Osei Paget Palmgren Pereda
  Pham Quill Quiroga Rahimi Rasko Redfern Rinaldi Rook Saarinen Salcedo Sandoval Sethi Sorrel Stroud
  Szabo Takeda Tamm Teague Thorne Toivonen Tran Ueda Underhill Urbina Valk Varga Vesely Voss Wakely
  Whitlock Winslade Wójcik Xiang Yadav Yarrow Yilmaz Zamora Zeller Zhou Zoric
pastimes: [singing, drawing, chess, storytelling, dancing, cooking, sewing, whittling, juggling]

pasts:
  - You came here for one season and never got round to leaving.
  - You were born here and have never slept anywhere else.
  - You brought up three younger brothers and still count heads at every door.
  - You once ran a business of your own, and it failed in its second year.
  - You followed a sweetheart here, who left within the month.
  - You learned {skill} from a grandmother who never once praised you.
  - You gave up {pastime} for a steady living and think about it daily.
  - You nursed your father to the end and are only now making plans again.
  - You grew up rich and watched it all go in a single year.
  - You arrived with one bag and a name that people still mispronounce.
  - You left after a quarrel, and came back when nowhere else would do.
  - You are the fourth in your family to live by {skill}.
  - You were ill for a whole year as a child and read everything in the house.
  - You took the blame for a friend's mistake and lost your last post for it.
  - You won a prize for {pastime} at twelve, and nothing since.
  - You were raised by an uncle who moved on whenever the rent fell due.
  - You failed the same examination twice and tell people that you never sat it.
  - You once pulled a stranger out of a fire and hate having it mentioned.
  - You send part of every wage to a sister who never writes back.
  - You called off your wedding the night before and have not regretted it.
  - You were meant for the family trade and ran from it at seventeen.
  - You got your post through a mix-up of names and have earned it since.
  - You spent years paying off a debt that was not yours.
  - You taught yourself {skill} from a book with the last chapter missing.
  - You grew up as the only child among old people and still talk like them.
  - You lost your home once and keep a bag packed under the bed.
  - You have tried six trades, and this is the first that you are good at.
  - You promised your mother that you would make something of yourself.
  - You were the wild one at school, which nobody here would believe.
  - You have a twin far away who does everything a little better.
  - You first walked into {workplace} to ask the way and came out with a job.
  - You slept at {haunt} on your first night here, having nowhere else.
childhoods:
  - You are the youngest of five and have never owned anything new.
  - You moved here last year and still miss your old room.
  - You live with your grandmother, who checks all your homework.
  - You look after your little brother while your parents work.
  - You won a prize for {pastime} once, and now everybody expects another.
  - You missed half a year through illness and are still catching up.
  - You have an older sister whose marks everybody remembers.
  - You have changed schools four times and unpack slowly.
  - You are an only child and get on best with grown-ups.
  - You broke a window last spring and have not owned up.
at_work:
  - You are the first to arrive and make sure that it is noticed.
  - You work slowly and have never had to do a thing twice.
  - You cut corners wherever you are sure that nobody looks.
  - You have firm views on {skill} and share them unasked.
  - You do your best work in the last hour before it is due.
  - You quietly redo other people's work after they go home.
  - You can't say no, so the worst tasks all end up with you.
  - You keep a notebook of everything that could be done better.
  - You are good at {skill} and bored by it.
  - You love teaching beginners and have no patience with experts.
  - You hum while you work and deny it.
  - You label your things and know when one has been moved.
  - You are calm in a crisis and useless on a quiet day.
  - You argue with every instruction and then follow it exactly.
  - You start far more tasks than you finish.
  - You still get a small thrill from {skill} done well.
  - You cover for latecomers and keep count.
  - You stop on the stroke of the hour, whatever is left undone.
  - You check everything three times and still lie awake over it.
  - You would rather struggle for a day than ask for help.
  - You know every corner of {workplace} and where the spare keys hang.
  - You talk about leaving {workplace} at least once a week.
  - You think that {workplace} would fall apart without you.
  - You eat your lunch alone in the quietest corner of {workplace}.
habits:
  - You practise {pastime} when you think that nobody is around.
  - You walk the same route every evening and count your steps.
  - You write long letters and send about half of them.
  - You mend things that other people have thrown away.
  - You remember everybody's birthday and hide your own.
  - You lend freely and are too shy to ask for anything back.
  - You write down every coin that you spend.
  - You cook for six although you eat for one.
  - You collect other people's odd sayings in a tin.
  - You bet on small things and usually lose.
  - You wake before everyone else and guard that hour.
  - You give nicknames, and they stick.
  - You keep one sickly plant alive out of stubbornness.
  - You buy presents that you can't afford.
  - You turn every conversation round to {pastime}.
  - You read the last page of a book first.
  - You carry sweets for awkward moments.
  - You move your furniture whenever you are worried.
  - You are late for everything and always have a good story.
  - You have a seat at {haunt} and sulk when it is taken.
  - You go to {haunt} mostly to overhear things.
  - You linger at {haunt} to put off going home.
  - You keep going to look at {good} and never buy.
  - You believe that {good} would change your life.
sore_points:
  - You forgive quickly and forget nothing.
  - You fear that people only put up with you.
  - You can't bear to owe anybody anything.
  - You go silent when hurt and expect others to guess why.
  - You say the true thing at the wrong moment.
  - You envy your friends and are ashamed of it.
  - You apologise even when you are right.
  - You have never been the first to say sorry.
  - You can keep any secret for about three days.
  - You take every piece of advice as an insult.
  - You promise more than you can do.
  - You lose your temper over trifles and bake to make up for it.
  - You distrust anyone who is liked by everybody.
  - You pretend to understand rather than look foolish.
  - You side with the loser of any argument.
  - You dread being the last to hear news.
  - You leave gatherings without saying goodbye.
  - You improve your stories a little with each telling.
  - You must win, even at games with children.
  - You agree with whoever spoke last.
  - You worry about money even when you have it.
  - You try to fix people who only wanted to be heard.
  - You suspect that your best days are behind you.
  - You hate being thanked and mind when you aren't.
company: # by the talk that wins this person over
  ask:
    - One good question can keep you talking for an hour.
    - You wish that somebody would ask your opinion.
    - You warm to anyone who is curious about {pastime}.
    - You volunteer nothing, but answer gladly.
    - You judge people by whether they ask anything back.
    - You love being asked how a thing is done.
  praise:
    - You live for a week on one compliment.
    - You wave praise away and repeat it to yourself later.
    - You would do anything for someone who notices your work.
    - You keep every kind note that you were ever sent.
    - You fish for compliments, and not subtly.
    - You need to be told that you did well.
  joke:
    - You trust nobody who can't make you laugh.
    - You tease the people that you like best.
    - Your laugh can be heard through two walls.
    - You look stern, but a bad pun undoes you.
    - You meet bad news with a joke.
    - You would rather be mocked than pitied.
  confide:
    - Small talk tires you, but a confession has your whole attention.
    - You count as friends only those who have told you their troubles.
    - People tell you things, and you treasure it.
    - You open up only after the other person has.
    - You like people better once you know their weak spot.
    - Your best talks happen late and in low voices.

goals: # each reads after "Your goal is to"
  savings:
    - put enough by to stop counting coins
    - pay back an old friend who never asked for it
    - afford the long journey to see your family
    - save for a room with a better view
    - have enough in hand to last a bad year
    - pay for a cousin's schooling
    - save until {good} is no extravagance
    - buy back a keepsake that your family had to sell
  career:
    - be trusted with the work that matters
    - rise higher than anyone in your family has
    - be the one that people ask about {skill}
    - prove wrong the person who said you would not last
    - move up before somebody newer does
    - be put in charge at {workplace}
  fitness:
    - climb any stairs without stopping
    - wake up without aches
    - get back the strength that you used to have
    - outrun somebody who laughed at you
    - get through a year without falling ill
    - walk to {haunt} and back without a rest
  skill:
    - get good enough at {pastime} to teach it
    - stop being a beginner at {pastime}
    - surprise everybody with your {pastime}
    - earn something from {pastime}, just once
    - know {pastime} as well as you know {skill}
    - show off your {pastime} at {haunt}
