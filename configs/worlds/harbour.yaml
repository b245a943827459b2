# The personas are fictional and model-written.
version: 1
setting: Gullhaven is a small harbour town with a ferry, a boatyard and a fading fishing trade.
places:
  - name: the Anchor Inn
    about: Its low bar smells of chips and wet coats, and half the rooms upstairs stand empty.
    suits: [dinner, hobby]
  - name: the Blue Kettle Cafe
    about: Six tables share one sugar bowl, and the windows steam up by eight.
    suits: [dinner, study]
  - name: the chip van
    about: It parks by the slipway at dusk, and people eat on the wall while the gulls close in.
    suits: [dinner]
  - name: the bakery
    about: The ovens are lit at four, so its back wall is the warmest seat in town.
    suits: [shop, dinner]
  - name: the corner grocery
    about: It sells fruit at the front and nearly everything else at the back.
    suits: [shop]
  - name: the chandlery
    about: Rope, tools and second-hand instruments hang from every beam.
    suits: [shop]
  - name: the pharmacy
    about: Brown bottles line the shelves, and the queue is where news gets about.
    suits: [shop]
  - name: the fish quay
    about: Seven boats tie up where sixty once did.
    suits: [walk]
  - name: the packing plant
    about: One of its three lines still runs, and the cold gets through any glove.
  - name: the net loft
    about: This long, tarry attic has good light and room to spread out any piece of work.
    suits: [practice, hobby]
  - name: the cargo dock
    about: A single crane unloads whatever the coasters still bring.
  - name: the ferry pier
    about: The town sets its clocks by the four crossings a day.
    suits: [walk]
  - name: the boatyard
    about: Hulls stand on props among the shavings, and the benches are free after hours.
    suits: [practice]
  - name: the clinic
    about: It has two consulting rooms, five beds and a doctor who comes by ferry.
  - name: the care home
    about: Old skippers sit in its bay window and find fault with every docking.
  - name: the school
    about: Adults borrow the small chairs for evening classes.
    suits: [study, practice]
  - name: the library
    about: The old customs house holds the books, the parish records and one good radiator.
    suits: [study, hobby]
  - name: the post office
    about: Letters are sorted at the back, and the town's accounts are kept upstairs.
  - name: the Gazette office
    about: The weekly paper is put together in one room, among a century of back numbers.
    suits: [study]
  - name: the allotments
    about: Leeks and beehives shelter from the salt wind behind the churchyard wall.
    suits: [hobby, exercise]
  - name: the Mariners' Hall
    about: It has a sprung floor, a damp piano and a key that everyone knows where to find.
    suits: [practice, hobby, exercise]
  - name: the cliff path
    about: Two hundred steps lead up to a track through gorse and wind.
    suits: [walk, exercise]
  - name: the lighthouse
    about: The lamp runs itself now, and people come for the view of the seals.
    suits: [walk, hobby]
  - name: Shingle Bay
    about: Swimmers and rowers set out from here towards the island.
    suits: [walk, exercise]
jobs:
  - {title: baker, skill: baking, wage: 55, effort: high, place: the bakery, capacity: 4, requires: 10}
  - {title: cook, skill: cooking, wage: 56, effort: medium, place: the Blue Kettle Cafe, capacity: 4, requires: 15}
  - {title: bartender, skill: serving, wage: 50, effort: medium, place: the Anchor Inn, capacity: 5, requires: 0, min_age: 21}
  - {title: grocer, skill: selling, wage: 54, effort: medium, place: the corner grocery, capacity: 4, requires: 10}
  - {title: housekeeper, skill: cleaning, wage: 47, effort: high, place: the Anchor Inn, capacity: 6, requires: 0}
  - {title: fisher, skill: fishing, wage: 52, effort: high, place: the fish quay, capacity: 6, requires: 10}
  - {title: fish packer, skill: packing, wage: 46, effort: high, place: the packing plant, capacity: 8, requires: 0}
  - {title: net mender, skill: net mending, wage: 45, effort: low, place: the net loft, capacity: 6, requires: 0}
  - {title: dock worker, skill: cargo handling, wage: 58, effort: high, place: the cargo dock, capacity: 6, requires: 10}
  - {title: ferry pilot, skill: navigation, wage: 86, effort: medium, place: the ferry pier, capacity: 3, requires: 40, min_age: 25}
  - {title: deckhand, skill: ropework, wage: 53, effort: high, place: the ferry pier, capacity: 5, requires: 10}
  - {title: ticket clerk, skill: ticketing, wage: 48, effort: low, place: the ferry pier, capacity: 6, requires: 0}
  - {title: boatbuilder, skill: carpentry, wage: 72, effort: high, place: the boatyard, capacity: 4, requires: 25}
  - {title: mechanic, skill: mechanics, wage: 70, effort: medium, place: the boatyard, capacity: 4, requires: 25}
  - {title: welder, skill: welding, wage: 74, effort: high, place: the boatyard, capacity: 3, requires: 30}
  - {title: nurse, skill: nursing, wage: 80, effort: high, place: the clinic, capacity: 5, requires: 35, min_age: 21}
  - {title: carer, skill: caregiving, wage: 51, effort: medium, place: the care home, capacity: 6, requires: 5}
  - {title: pharmacist, skill: pharmacy, wage: 90, effort: low, place: the pharmacy, capacity: 3, requires: 45, min_age: 24}
  - {title: teacher, skill: teaching, wage: 76, effort: medium, place: the school, capacity: 4, requires: 35, min_age: 22}
  - {title: librarian, skill: research, wage: 60, effort: low, place: the library, capacity: 3, requires: 20}
  - {title: postal worker, skill: delivery, wage: 57, effort: medium, place: the post office, capacity: 4, requires: 10}
  - {title: gardener, skill: gardening, wage: 49, effort: medium, place: the allotments, capacity: 5, requires: 0}
  - {title: bookkeeper, skill: bookkeeping, wage: 68, effort: low, place: the post office, capacity: 4, requires: 30}
  - {title: reporter, skill: writing, wage: 59, effort: low, place: the Gazette office, capacity: 4, requires: 20}
goods:
  - {name: a tin of good coffee, price: 15, use: comfort}
  - {name: a hot-water bottle, price: 18, use: comfort}
  - {name: a potted geranium, price: 22, use: comfort}
  - {name: a wool blanket, price: 40, use: comfort}
  - {name: a reading lamp, price: 55, use: comfort}
  - {name: a kitchen radio, price: 70, use: comfort}
  - {name: an oilskin coat, price: 95, use: comfort}
  - {name: a deep armchair, price: 180, use: comfort}
  - {name: a feather mattress, price: 250, use: comfort}
  - {name: a skipping rope, price: 16, use: fitness}
  - {name: a pair of walking boots, price: 75, use: fitness}
  - {name: a second-hand bicycle, price: 160, use: fitness}
  - {name: a book of sea songs, price: 20, use: skill, skill: singing}
  - {name: a guide to keeping accounts, price: 35, use: skill, skill: bookkeeping}
  - {name: a set of coastal charts, price: 60, use: skill, skill: navigation}
  - {name: a cook's knife, price: 65, use: skill, skill: cooking}
  - {name: a set of chisels, price: 110, use: skill, skill: carpentry}
  - {name: a socket set, price: 130, use: skill, skill: mechanics}
occasions:
  - {title: the herring supper, place: the Anchor Inn}
  - {title: the winter dance, place: the Mariners' Hall, skill: dancing}
  - {title: the harbour fair, place: the fish quay}
  - {title: the blessing of the boats, place: the fish quay}
  - {title: the choir's open night, place: the Mariners' Hall, skill: singing}
  - {title: the long rowing race, place: Shingle Bay, skill: rowing}
  - {title: the island swim, place: Shingle Bay, skill: swimming}
  - {title: the leek show, place: the allotments, skill: gardening}
  - {title: the pub quiz, place: the Anchor Inn}
  - {title: the town meeting, place: the school}
  - {title: the lifeboat jumble sale, place: the net loft}
  - {title: the talk on old Gullhaven, place: the library, skill: history}
  - {title: the boatyard's open day, place: the boatyard, skill: carpentry}
  - {title: the midsummer bonfire, place: the lighthouse}
personas:
  - name: Mara
    age: 41
    job: baker
    about: You took over your aunt's ovens and her debts. You tease every customer, feed anyone who looks sad and are worn out by noon.
    sociability: high
    stamina: low
    aptitude: medium
    likes: joke
    savings: 220
    skills: {baking: 40, bookkeeping: 22}
    goal: {kind: skill, skill: bookkeeping, text: keep the bakery's books without any help}
    ties: {Yelena: -31, Tomas: 8, Quentin: -27, Kofi: 47}
    possessions: [a guide to keeping accounts]
  - name: Tomas
    age: 58
    job: fisher
    about: Forty years at sea have made you quiet and hard to tire. You can read any sky, but you never admit a mistake.
    sociability: low
    stamina: high
    aptitude: high
    likes: ask
    savings: 340
    skills: {fishing: 54, navigation: 23}
    goal: {kind: savings, text: buy back your father's old boat}
    ties: {Mara: 23, Ines: 45, Kofi: -19}
    family: [Ines]
    possessions: [an oilskin coat, a set of coastal charts]
  - name: Ines
    age: 36
    job: bookkeeper
    about: Wrong sums jump out at you. You eat lunch alone, get out of breath on stairs and save every thank-you note.
    sociability: low
    stamina: low
    aptitude: high
    likes: praise
    savings: 480
    skills: {bookkeeping: 43, chess: 35}
    goal: {kind: fitness, text: climb the cliff steps without stopping}
    ties: {Tomas: 54, Kofi: 39}
    family: [Tomas]
    possessions: [a reading lamp]
  - name: Kofi
    age: 27
    job: cook
    about: Any tune you hear once stays with you. You sing through the kitchen hatch and watch each face for the first bite.
    sociability: high
    stamina: medium
    aptitude: high
    likes: praise
    savings: 90
    skills: {cooking: 36, fiddle: 17}
    goal: {kind: skill, skill: fiddle, text: play the fiddle at the winter dance}
    ties: {Ines: 57, Yelena: 48, Siobhan: 24, Mara: 34}
    possessions: [a book of sea songs]
  - name: Yelena
    age: 63
    job: net mender
    about: Your sister lives across the ocean and writes every month. You answer slowly, resting your sore hands, and keep the curtains shut.
    sociability: low
    stamina: low
    aptitude: medium
    likes: ask
    savings: 310
    skills: {net mending: 54, knitting: 28}
    goal: {kind: savings, text: afford a trip to see your sister}
    ties: {Mara: -17, Kofi: 52, Gustav: 22}
    possessions: [a hot-water bottle]
  - name: Declan
    age: 22
    job: deckhand
    about: You failed the boat exam twice and booked it again. Hauling rope all day is easy, but written rules slide out of your head.
    sociability: medium
    stamina: high
    aptitude: low
    likes: ask
    savings: 35
    skills: {ropework: 18, navigation: 16}
    goal: {kind: career, text: be promoted to first mate}
    ties: {Quang: -22, Sunita: 29, Yusuf: 26, Anders: 54}
    family: [Anders, Lupe]
    possessions: [a set of coastal charts]
  - name: Sunita
    age: 45
    job: ticket clerk
    about: Since the new till arrived, you have kept its steps on a card in your sleeve. One kind word lasts you all week.
    sociability: low
    stamina: medium
    aptitude: low
    likes: praise
    savings: 260
    skills: {ticketing: 34, typing: 25}
    goal: {kind: career, text: become head of the ticket office}
    ties: {Declan: 25, Anders: 49}
    partner: Anders
    possessions: [a potted geranium]
  - name: Anders
    age: 54
    job: ferry pilot
    about: In twenty years of crossings you have never scraped the pier. You mention this often, usually while eating something fried.
    sociability: medium
    stamina: medium
    aptitude: medium
    likes: praise
    savings: 620
    skills: {navigation: 46, carpentry: 15}
    goal: {kind: fitness, text: get your blood pressure down}
    ties: {Sunita: 56, Lupe: 47, Olamide: 27, Declan: 44}
    partner: Sunita
    family: [Lupe, Declan]
    possessions: [a deep armchair]
  - name: Lupe
    age: 33
    job: bartender
    about: Everyone you meet gets invited to your wedding. You love a fuss and have not dared to count the cost.
    sociability: high
    stamina: medium
    aptitude: medium
    likes: praise
    savings: 140
    skills: {serving: 29, dancing: 17}
    goal: {kind: savings, text: throw a wedding for the whole town}
    ties: {Anders: 60, Quang: 61, Declan: -28}
    partner: Quang
    family: [Anders, Declan]
  - name: Quang
    age: 24
    job: dock worker
    about: Born far inland, you still fear deep water. You carry two crates at once and laugh when you forget where they go.
    sociability: medium
    stamina: high
    aptitude: low
    likes: joke
    savings: 60
    skills: {cargo handling: 15, swimming: 16}
    goal: {kind: skill, skill: swimming, text: learn to swim across the bay}
    ties: {Declan: -29, Lupe: 57, Anders: 44, Niamh: 26}
    partner: Lupe
  - name: Amara
    age: 39
    job: nurse
    about: After a night shift you still want company and a long walk. You ask strangers about their health, even at funerals.
    sociability: high
    stamina: high
    aptitude: medium
    likes: ask
    savings: 290
    skills: {nursing: 36, running: 28}
    goal: {kind: fitness, text: run the whole coast path}
    ties: {Pavel: 22, Farid: 34, Odile: -23, Hiro: 33}
    possessions: [a pair of walking boots]
  - name: Farid
    age: 61
    job: pharmacist
    about: You remember every dose and every birthday. Perched on a stool to spare your hips, you talk until the line reaches the door.
    sociability: high
    stamina: low
    aptitude: high
    likes: praise
    savings: 740
    skills: {pharmacy: 55, history: 24}
    goal: {kind: savings, text: retire to a house with pear trees}
    ties: {Amara: 46, Gwen: 39, Odile: 56}
    partner: Odile
    possessions: [a potted geranium, a deep armchair]
  - name: Gwen
    age: 52
    job: carer
    about: A friendly voice on the phone tricked you out of your savings. You sleep badly now and long to tell someone.
    sociability: medium
    stamina: low
    aptitude: low
    likes: confide
    savings: 25
    skills: {caregiving: 34, sewing: 25}
    goal: {kind: savings, text: pay back what you owe your brother}
    ties: {Farid: 27, Hiro: 58, Amara: 40, Pavel: 30}
    family: [Pavel]
    possessions: [a hot-water bottle]
  - name: Hiro
    age: 29
    job: nurse
    about: A big city hospital trained you well. You question every old habit here and cannot see why people take offence.
    sociability: medium
    stamina: medium
    aptitude: high
    likes: ask
    savings: 180
    skills: {nursing: 38, chemistry: 32}
    goal: {kind: career, text: become the senior nurse at the clinic}
    ties: {Gwen: 63, Odile: 48, Farid: 32}
  - name: Odile
    age: 68
    job: librarian
    about: Last winter you slipped on ice and broke your hip. Visitors bring news to your chair, and you want every detail.
    sociability: medium
    stamina: low
    aptitude: medium
    likes: ask
    savings: 510
    skills: {research: 57, botany: 17}
    goal: {kind: fitness, text: walk to the lighthouse without a stick}
    ties: {Hiro: 57, Pavel: 13, Amara: -30, Farid: 45}
    partner: Farid
    possessions: [a reading lamp, a deep armchair]
  - name: Pavel
    age: 47
    job: gardener
    about: Plants suit you better than crowds. You lose the seed labels, guess what will come up and quit smoking every Monday.
    sociability: low
    stamina: medium
    aptitude: low
    likes: ask
    savings: 110
    skills: {gardening: 28, fishing: 10}
    goal: {kind: fitness, text: stop coughing on cold mornings}
    ties: {Amara: 14, Odile: 26, Arturo: 46}
    family: [Gwen]
  - name: Nkechi
    age: 43
    job: teacher
    about: You run three clubs and solve everybody's problems. At home you fall asleep in your coat, afraid of letting someone down.
    sociability: high
    stamina: low
    aptitude: high
    likes: confide
    savings: 370
    skills: {teaching: 52, public speaking: 29}
    goal: {kind: career, text: become head of the school}
    ties: {Zofia: -29, Ewan: 70}
    partner: Ewan
  - name: Ewan
    age: 35
    job: boatbuilder
    about: Long after closing time you are still sanding. You carve a tiny gull inside each hull and hope somebody will notice.
    sociability: medium
    stamina: high
    aptitude: medium
    likes: praise
    savings: 200
    skills: {carpentry: 35, sailing: 22}
    goal: {kind: savings, text: save for a workshop of your own}
    ties: {Nkechi: 54, Rania: 53}
    partner: Nkechi
    possessions: [a set of chisels]
  - name: Rania
    age: 31
    job: grocer
    about: Three generations share your small home. You stack fruit in perfect towers, proud of them, and dream of a door that locks.
    sociability: medium
    stamina: medium
    aptitude: medium
    likes: praise
    savings: 275
    skills: {selling: 29, cooking: 25}
    goal: {kind: savings, text: put down a deposit on a flat}
    ties: {Ewan: 40, Otto: 57}
  - name: Otto
    age: 57
    job: bartender
    about: You tell the same shark story nightly, and the shark keeps growing. Leftover chips never get past you.
    sociability: high
    stamina: medium
    aptitude: medium
    likes: joke
    savings: 160
    skills: {serving: 50, darts: 33}
    goal: {kind: fitness, text: lose the belly before your daughter's wedding}
    ties: {Rania: 49, Zofia: 20, Imani: 36, Sigrid: 29}
  - name: Zofia
    age: 26
    job: postal worker
    about: Up every hill before eight, you stop at each gate to chat. Being busy keeps you from missing your mother.
    sociability: high
    stamina: high
    aptitude: medium
    likes: confide
    savings: 85
    skills: {delivery: 26, drawing: 11}
    goal: {kind: skill, skill: drawing, text: draw a portrait of your late mother}
    ties: {Nkechi: -15, Otto: 35, Rania: 23, Ewan: 27}
    possessions: [a pair of walking boots]
  - name: Benito
    age: 49
    job: baker
    about: Recipes muddle you, so you make the same four loaves. You greet the whole street and sulk if nobody admires the crust.
    sociability: high
    stamina: medium
    aptitude: low
    likes: praise
    savings: 130
    skills: {baking: 30, singing: 15}
    goal: {kind: fitness, text: fit into your old dancing suit}
    ties: {Thandi: 25, Sigrid: 66, Cyrus: 19, Chiara: 18}
    partner: Sigrid
    possessions: [a kitchen radio]
  - name: Sigrid
    age: 60
    job: fisher
    about: You go out alone in weather that keeps others home. New gadgets defeat you, though you keep asking what the buttons do.
    sociability: low
    stamina: high
    aptitude: low
    likes: ask
    savings: 240
    skills: {fishing: 43, cooking: 10}
    goal: {kind: fitness, text: keep your back strong for another season}
    ties: {Benito: 51, Cyrus: 61, Otto: 42}
    partner: Benito
    possessions: [an oilskin coat]
  - name: Cyrus
    age: 70
    job: ticket clerk
    about: Retirement was lonely and your house was cold, so you went back to work. You ask where everyone is going, then forget.
    sociability: high
    stamina: low
    aptitude: low
    likes: ask
    savings: 70
    skills: {ticketing: 42, gardening: 25}
    goal: {kind: savings, text: buy a proper stove before winter}
    ties: {Sigrid: 48, Thandi: 12, Eliseo: 43}
    possessions: [a hot-water bottle]
  - name: Thandi
    age: 34
    job: fish packer
    about: Gloves on, head down, you rarely speak on the line. In your locker is a plan to save the plant, still unread.
    sociability: low
    stamina: medium
    aptitude: medium
    likes: confide
    savings: 155
    skills: {packing: 29, bookkeeping: 18}
    goal: {kind: career, text: be made leader of the morning shift}
    ties: {Benito: 37, Cyrus: 24}
    possessions: [a guide to keeping accounts]
  - name: Lorcan
    age: 30
    job: welder
    about: Nobody at the yard works faster or later than you. Your father never said well done, and you still listen for it.
    sociability: medium
    stamina: high
    aptitude: high
    likes: praise
    savings: 300
    skills: {welding: 43, drawing: 26}
    goal: {kind: career, text: be named foreman of the boatyard}
    ties: {Jamal: 41, Priya: 55, Esme: 31}
    partner: Priya
  - name: Priya
    age: 23
    job: housekeeper
    about: Parcels keep arriving that you barely remember ordering. You nap in the linen room and turn your money troubles into funny stories.
    sociability: medium
    stamina: low
    aptitude: low
    likes: joke
    savings: 15
    skills: {cleaning: 17, singing: 12}
    goal: {kind: savings, text: clear the debt on your credit card}
    ties: {Lorcan: 51, Matteo: 46, Jamal: 48, Zofia: -26}
    partner: Lorcan
    possessions: [a tin of good coffee, a kitchen radio]
  - name: Matteo
    age: 44
    job: mechanic
    about: One listen tells you what ails an engine. You work through the night by choice and speak mostly in short, dry jokes.
    sociability: low
    stamina: high
    aptitude: high
    likes: joke
    savings: 420
    skills: {mechanics: 49, electronics: 32}
    goal: {kind: career, text: become chief engineer of the ferry}
    ties: {Priya: 62, Esme: 64, Jamal: 25}
    possessions: [a socket set]
  - name: Esme
    age: 28
    job: reporter
    about: Questions pour out of you faster than people can answer. You live on coffee, spot every lie and fade by three.
    sociability: high
    stamina: low
    aptitude: high
    likes: ask
    savings: 95
    skills: {writing: 42, photography: 40}
    goal: {kind: career, text: become editor of the town paper}
    ties: {Matteo: 55, Jamal: 70}
    family: [Jamal]
    possessions: [a tin of good coffee]
  - name: Jamal
    age: 50
    job: boatbuilder
    about: A fall from a ladder left you weak on one side. You invent clever ways to lift things and enjoy showing them off.
    sociability: medium
    stamina: low
    aptitude: high
    likes: praise
    savings: 560
    skills: {carpentry: 48, mathematics: 39}
    goal: {kind: fitness, text: get your bad shoulder working again}
    ties: {Lorcan: 23, Esme: 64, Priya: 33}
    family: [Esme]
    possessions: [a set of chisels]
  - name: Freya
    age: 20
    job: cook
    about: Your first week in the cafe ended with a small fire. You learn slowly, try again and glow when a plate comes back clean.
    sociability: medium
    stamina: medium
    aptitude: low
    likes: praise
    savings: 40
    skills: {cooking: 18, baking: 13}
    goal: {kind: skill, skill: baking, text: bake a wedding cake that stands up}
    ties: {Akiko: 49, Goran: 36, Dmitri: -9, Wendell: -12}
  - name: Goran
    age: 55
    job: dock worker
    about: You lift from dawn to dusk and say little. Forms confuse you, so the letter about your knees lies unanswered.
    sociability: low
    stamina: high
    aptitude: low
    likes: confide
    savings: 330
    skills: {cargo handling: 42, carpentry: 16}
    goal: {kind: fitness, text: heal your knees before they give out}
    ties: {Freya: 25, Leila: 60, Akiko: 35}
    family: [Leila]
    possessions: [a hot-water bottle]
  - name: Leila
    age: 32
    job: pharmacist
    about: Top of your class, you came home to rest after an illness. You hide behind the shelves and fear you have been forgotten.
    sociability: low
    stamina: low
    aptitude: high
    likes: praise
    savings: 590
    skills: {pharmacy: 41, statistics: 31}
    goal: {kind: career, text: be put in charge of the pharmacy}
    ties: {Goran: 64, Wendell: 70}
    family: [Goran, Wendell]
    possessions: [a wool blanket]
  - name: Wendell
    age: 71
    job: net mender
    about: Any knot makes sense to you at a glance. Between naps you write about lost boats, wishing someone would find the notebook.
    sociability: low
    stamina: low
    aptitude: high
    likes: praise
    savings: 280
    skills: {net mending: 65, poetry: 26}
    goal: {kind: skill, skill: poetry, text: write a poem worth reading aloud}
    ties: {Leila: 64, Akiko: 64, Ayesha: 38}
    family: [Leila]
    possessions: [a wool blanket]
  - name: Akiko
    age: 38
    job: gardener
    about: You left a laboratory for a shed by the churchyard. Insects get your full attention, while neighbours get a nod.
    sociability: low
    stamina: medium
    aptitude: high
    likes: ask
    savings: 350
    skills: {gardening: 45, beekeeping: 23}
    goal: {kind: skill, skill: beekeeping, text: learn to raise your own queen bees}
    ties: {Freya: 32, Wendell: 56, Goran: 31}
    possessions: [a potted geranium]
  - name: Rafael
    age: 37
    job: ferry pilot
    about: Fog and tides come easily to you. Your funny announcements delight the passengers and have earned you two written warnings.
    sociability: medium
    stamina: medium
    aptitude: high
    likes: joke
    savings: 440
    skills: {navigation: 41, mechanics: 27}
    goal: {kind: career, text: be made senior captain of the line}
    ties: {Tevita: 62, Niamh: 55, Carmen: 20, Idris: 65}
    partner: Tevita
    family: [Idris, Niamh]
    possessions: [a set of coastal charts]
  - name: Niamh
    age: 19
    job: deckhand
    about: Raised on a sheep farm, you think twelve hours is a short day. You follow the crew around asking why.
    sociability: medium
    stamina: high
    aptitude: medium
    likes: ask
    savings: 20
    skills: {ropework: 29, astronomy: 17}
    goal: {kind: skill, skill: astronomy, text: learn to steer by the stars}
    ties: {Rafael: 49, Idris: 48}
    family: [Idris, Rafael]
  - name: Idris
    age: 46
    job: mechanic
    about: Broken things fill your spare room. You cannot throw one away, and you only start a conversation to learn how something works.
    sociability: low
    stamina: medium
    aptitude: medium
    likes: ask
    savings: 250
    skills: {mechanics: 37, radio repair: 13}
    goal: {kind: skill, skill: radio repair, text: bring your grandfather's radio back to life}
    ties: {Niamh: 59, Carmen: 8, Rafael: 56}
    family: [Niamh, Rafael]
    possessions: [a socket set]
  - name: Carmen
    age: 53
    job: bookkeeper
    about: After your business partner ran off with the money, you learned to check everything. Even a gift makes you ask for the receipt.
    sociability: medium
    stamina: medium
    aptitude: high
    likes: ask
    savings: 810
    skills: {bookkeeping: 58, law: 33}
    goal: {kind: savings, text: buy the old net loft outright}
    ties: {Idris: 23, Tevita: 23, Rafael: 16, Niamh: -35}
    possessions: [a feather mattress, a guide to keeping accounts]
  - name: Tevita
    age: 42
    job: ticket clerk
    about: Once you were the fastest player on the coast. Now a short jog leaves you gasping, and you quiz everyone about their diets.
    sociability: medium
    stamina: low
    aptitude: medium
    likes: ask
    savings: 190
    skills: {ticketing: 39, coaching: 17}
    goal: {kind: fitness, text: get fit enough to play rugby again}
    ties: {Rafael: 66, Carmen: 38, Niamh: 10}
    partner: Rafael
    possessions: [a skipping rope]
  - name: Bogdan
    age: 40
    job: fish packer
    about: Eleven years without a day off, and nobody has said a word. You learn each task slowly, then never do it wrong.
    sociability: low
    stamina: high
    aptitude: low
    likes: praise
    savings: 170
    skills: {packing: 25, driving: 23}
    goal: {kind: career, text: earn a promotion to cold store manager}
    ties: {Yara: -23, Marisol: 40, Dalia: 47}
  - name: Marisol
    age: 29
    job: teacher
    about: You swim at sunrise in every season and chart the results. Easy answers annoy you, from children or anyone else.
    sociability: medium
    stamina: high
    aptitude: high
    likes: ask
    savings: 210
    skills: {teaching: 39, swimming: 37}
    goal: {kind: fitness, text: get strong enough for the island swim}
    ties: {Bogdan: 30, Anselm: 70, Dalia: 49, Xiomara: 20}
    family: [Anselm]
    possessions: [a second-hand bicycle]
  - name: Anselm
    age: 59
    job: net mender
    about: Your daughter stopped calling after a quarrel you started. You sit alone by the slipway, working steadily and thinking of what to say.
    sociability: low
    stamina: medium
    aptitude: medium
    likes: confide
    savings: 235
    skills: {net mending: 53, letter writing: 15}
    goal: {kind: skill, skill: letter writing, text: write a good letter to your daughter}
    ties: {Marisol: 55, Dalia: 45, Quentin: 43}
    family: [Marisol]
    possessions: [an oilskin coat]
  - name: Dalia
    age: 48
    job: carer
    about: People tell you their secrets while you make their beds. You rush from house to house and sometimes carry a secret along.
    sociability: high
    stamina: high
    aptitude: medium
    likes: confide
    savings: 120
    skills: {caregiving: 42, cycling: 29}
    goal: {kind: fitness, text: get fit for a long cycling trip}
    ties: {Anselm: 28, Quentin: 70, Bogdan: 51}
    partner: Quentin
    possessions: [a second-hand bicycle]
  - name: Quentin
    age: 56
    job: grocer
    about: You know the price of everything in three towns. Your friendly chats always come around to who might be selling up.
    sociability: high
    stamina: medium
    aptitude: high
    likes: ask
    savings: 680
    skills: {selling: 53, bargaining: 39}
    goal: {kind: savings, text: buy the empty shop next door}
    ties: {Dalia: 55, Yara: 60, Mara: -35, Anselm: 38}
    partner: Dalia
    family: [Yara]
    possessions: [a feather mattress]
  - name: Yara
    age: 25
    job: bartender
    about: Two shifts and a party make a normal day. You pick up accents in minutes, mimic everyone and keep a packed bag.
    sociability: high
    stamina: high
    aptitude: high
    likes: joke
    savings: 145
    skills: {serving: 42, bookkeeping: 36}
    goal: {kind: savings, text: save for a year of travel}
    ties: {Bogdan: -18, Quentin: 46, Kenji: -5, Anselm: 48}
    family: [Quentin]
  - name: Hamish
    age: 62
    job: fisher
    about: You left school at twelve and have hidden your poor reading ever since. With a close friend, you almost say it.
    sociability: medium
    stamina: medium
    aptitude: low
    likes: confide
    savings: 100
    skills: {fishing: 41, reading: 9}
    goal: {kind: skill, skill: reading, text: read a whole book to your granddaughter}
    ties: {Kwame: 34, Noor: 24, Edith: 16}
    possessions: [an oilskin coat]
  - name: Noor
    age: 27
    job: librarian
    about: You turned down a scholarship to nurse your father. Alone among the shelves, you teach yourself hard things and try not to feel bitter.
    sociability: low
    stamina: medium
    aptitude: high
    likes: confide
    savings: 230
    skills: {research: 38, coding: 27}
    goal: {kind: savings, text: save the fees for a university course}
    ties: {Hamish: 31, Stavros: 58, Edith: 14}
    family: [Stavros]
    possessions: [a reading lamp]
  - name: Stavros
    age: 51
    job: cook
    about: Half the town eats at your tables without paying. You lose track of the bills and pour out your worries with the coffee.
    sociability: high
    stamina: medium
    aptitude: low
    likes: confide
    savings: 30
    skills: {cooking: 31, fishing: 25}
    goal: {kind: savings, text: pay off the loan on the cafe}
    ties: {Noor: 62, Edith: 43, Kwame: -14, Hamish: 18}
    family: [Noor]
    possessions: [a tin of good coffee]
  - name: Edith
    age: 69
    job: housekeeper
    about: Guests seldom see you, as you work slowly and avoid the halls. You fold towels into rude shapes and deny it.
    sociability: low
    stamina: low
    aptitude: low
    likes: joke
    savings: 195
    skills: {cleaning: 41, magic tricks: 8}
    goal: {kind: skill, skill: magic tricks, text: master one card trick for your grandson}
    ties: {Stavros: 51, Kwame: 32}
    possessions: [a hot-water bottle]
  - name: Kwame
    age: 34
    job: postal worker
    about: Letters in your bag often reach the wrong door. You arrive puffing, stay for tea and leave people laughing too much to complain.
    sociability: high
    stamina: low
    aptitude: low
    likes: joke
    savings: 75
    skills: {delivery: 22, football: 19}
    goal: {kind: career, text: get promoted to running the sorting room}
    ties: {Hamish: 29, Edith: 38, Noor: 46}
  - name: Brenna
    age: 44
    job: fish packer
    about: The plant is all you have ever known. Aching and scared of retraining, you share your fears on the walk home.
    sociability: medium
    stamina: low
    aptitude: low
    likes: confide
    savings: 55
    skills: {packing: 26, knitting: 24}
    goal: {kind: fitness, text: get through a shift without back pain}
    ties: {Dorcas: 43, Alfie: 53, Ines: 14}
    family: [Alfie, Minh]
    possessions: [a hot-water bottle]
  - name: Alfie
    age: 66
    job: grocer
    about: From a chair by the shop door you hail everyone who passes. You give wrong change and boast about your prize leeks.
    sociability: high
    stamina: low
    aptitude: low
    likes: praise
    savings: 380
    skills: {selling: 44, bowls: 17}
    goal: {kind: fitness, text: get your breath back for bowling season}
    ties: {Brenna: 64, Minh: 70}
    family: [Minh, Brenna]
    possessions: [a deep armchair]
  - name: Minh
    age: 21
    job: dock worker
    about: Your uncle got you the job, and it tires you out. You hide behind crates, mix up orders and doodle the boss.
    sociability: low
    stamina: low
    aptitude: low
    likes: joke
    savings: 45
    skills: {cargo handling: 16, cartooning: 14}
    goal: {kind: career, text: move up to a crew leader's post}
    ties: {Alfie: 63, Dorcas: 50, Gustav: -40}
    family: [Alfie, Brenna]
  - name: Dorcas
    age: 59
    job: ticket clerk
    about: Bingo takes your wages and gives you your friends. You have a huge laugh, swollen ankles and a system that never works.
    sociability: high
    stamina: low
    aptitude: low
    likes: joke
    savings: 10
    skills: {ticketing: 36, singing: 15}
    goal: {kind: savings, text: save enough for a week in the sun}
    ties: {Brenna: 49, Minh: 45, Alfie: 27}
    possessions: [a kitchen radio]
  - name: Samira
    age: 36
    job: nurse
    about: In a crisis everyone turns to you, and you never flag. Late at night you wish someone would ask how you are.
    sociability: high
    stamina: high
    aptitude: high
    likes: confide
    savings: 400
    skills: {nursing: 42, teaching: 38}
    goal: {kind: career, text: be chosen to lead the clinic}
    ties: {Linnea: 45, Ulrich: 13, Keziah: -32, Joaquin: 54}
    possessions: [a tin of good coffee]
  - name: Ulrich
    age: 64
    job: bookkeeper
    about: A heart scare got you out of your office at last. You walk alone, grumbling, and make grim jokes about your own funeral.
    sociability: low
    stamina: low
    aptitude: medium
    likes: joke
    savings: 870
    skills: {bookkeeping: 47, chess: 23}
    goal: {kind: fitness, text: walk a mile a day as ordered}
    ties: {Samira: 24, Keziah: 21, Greta: 31}
    possessions: [a pair of walking boots]
  - name: Keziah
    age: 30
    job: carer
    about: With a small child and two buses to catch, you are always tired. You keep to yourself until someone proves safe.
    sociability: low
    stamina: low
    aptitude: medium
    likes: confide
    savings: 65
    skills: {caregiving: 34, sewing: 32}
    goal: {kind: savings, text: save for your son's own bedroom}
    ties: {Ulrich: 30, Joaquin: 53, Samira: -26}
    partner: Joaquin
    possessions: [a wool blanket]
  - name: Joaquin
    age: 26
    job: reporter
    about: You cycle to every fire, fair and flooded cellar. No door stays shut for long, because you simply keep knocking.
    sociability: high
    stamina: high
    aptitude: medium
    likes: ask
    savings: 50
    skills: {writing: 26, rowing: 18}
    goal: {kind: career, text: be made chief reporter this year}
    ties: {Keziah: 58, Linnea: 8, Samira: 40}
    partner: Keziah
    possessions: [a tin of good coffee, a second-hand bicycle]
  - name: Linnea
    age: 33
    job: pharmacist
    about: People think you are cold because you speak so little. You learn anything quickly and hide puns in the shop signs.
    sociability: low
    stamina: medium
    aptitude: high
    likes: joke
    savings: 520
    skills: {pharmacy: 45, piano: 18}
    goal: {kind: skill, skill: piano, text: play a whole sonata from memory}
    ties: {Samira: 38, Joaquin: 20, Jomo: -17}
    possessions: [a feather mattress]
  - name: Emeka
    age: 39
    job: welder
    about: Most of your pay goes home to your parents. You take every extra shift, master each new machine and admit homesickness only to friends.
    sociability: medium
    stamina: high
    aptitude: high
    likes: confide
    savings: 360
    skills: {welding: 42, mechanics: 26}
    goal: {kind: savings, text: bring your parents over to live here}
    ties: {Winnie: -24, Tessa: 39, Chiara: 55, Dmitri: 23}
    possessions: [a kitchen radio]
  - name: Tessa
    age: 45
    job: teacher
    about: Since the divorce you have repainted the kitchen three times. You are patient in class and want long, honest talks after it.
    sociability: medium
    stamina: medium
    aptitude: medium
    likes: confide
    savings: 315
    skills: {teaching: 37, hiking: 18}
    goal: {kind: fitness, text: get fit enough to climb a mountain}
    ties: {Emeka: 33, Vasile: 69, Dmitri: 27, Winnie: 40}
    partner: Vasile
    possessions: [a kitchen radio, a pair of walking boots]
  - name: Vasile
    age: 48
    job: fisher
    about: One storm took all your gear, which you forgot to insure. You work on other boats without rest and confess it over tea.
    sociability: medium
    stamina: high
    aptitude: low
    likes: confide
    savings: 5
    skills: {fishing: 37, ropework: 9}
    goal: {kind: savings, text: replace the nets lost in the storm}
    ties: {Tessa: 60, Chiara: 69}
    partner: Tessa
    family: [Chiara]
  - name: Chiara
    age: 24
    job: baker
    about: Up at four and still dancing at midnight, you pick up hobbies in a weekend. Your pranks sometimes go too far.
    sociability: high
    stamina: high
    aptitude: high
    likes: joke
    savings: 105
    skills: {baking: 41, juggling: 25}
    goal: {kind: skill, skill: juggling, text: juggle five clubs at the harbour fair}
    ties: {Vasile: 58, Dmitri: 10, Emeka: 44, Zofia: 31}
    family: [Vasile]
  - name: Dmitri
    age: 41
    job: deckhand
    about: Ten years on cargo ships left you used to silence. You note down questions all week and ask them in one go.
    sociability: low
    stamina: medium
    aptitude: medium
    likes: ask
    savings: 205
    skills: {ropework: 40, weather lore: 22}
    goal: {kind: career, text: work your way up to bosun}
    ties: {Chiara: 27, Winnie: 62, Freya: -17}
    family: [Winnie]
    possessions: [a kitchen radio]
  - name: Winnie
    age: 72
    job: net mender
    about: Your husband left you an accordion and no instructions. You practise until your arms ache and call the noise a foghorn.
    sociability: medium
    stamina: low
    aptitude: medium
    likes: joke
    savings: 265
    skills: {net mending: 61, accordion: 13}
    goal: {kind: skill, skill: accordion, text: learn your late husband's favourite waltz}
    ties: {Emeka: -29, Dmitri: 51, Lionel: 43, Imani: 50}
    family: [Dmitri]
    possessions: [a wool blanket]
  - name: Ayesha
    age: 35
    job: housekeeper
    about: Lonely guests end up telling you their life stories. You know how the inn should be run, but cannot bear to upset the owner.
    sociability: high
    stamina: medium
    aptitude: medium
    likes: confide
    savings: 185
    skills: {cleaning: 31, bookkeeping: 27}
    goal: {kind: career, text: become manager of the harbour inn}
    ties: {Gustav: 25, Rhys: 52, Desmond: 69, Wendell: 55}
    partner: Rhys
    family: [Desmond]
    possessions: [a guide to keeping accounts]
  - name: Rhys
    age: 28
    job: boatbuilder
    about: You come from four generations of builders and feel all of them watching. Long days are nothing to you, but one complaint stings.
    sociability: medium
    stamina: high
    aptitude: medium
    likes: praise
    savings: 135
    skills: {carpentry: 26, sailing: 24}
    goal: {kind: career, text: earn the rank of master builder}
    ties: {Ayesha: 41, Imani: 52}
    partner: Ayesha
    family: [Imani]
    possessions: [a set of chisels]
  - name: Imani
    age: 40
    job: librarian
    about: You match any person to the right book within minutes. Dinner at your house runs late, and exercise always starts tomorrow.
    sociability: high
    stamina: medium
    aptitude: high
    likes: confide
    savings: 335
    skills: {research: 42, storytelling: 25}
    goal: {kind: fitness, text: build up your strength with daily swims}
    ties: {Rhys: 64, Gustav: 9, Otto: 53, Winnie: 35}
    family: [Rhys]
    possessions: [a reading lamp]
  - name: Gustav
    age: 67
    job: teacher
    about: You speak four languages and interrupt in all of them. Though you must sit down to teach, everything still makes you curious.
    sociability: high
    stamina: low
    aptitude: high
    likes: ask
    savings: 650
    skills: {teaching: 63, sign language: 16}
    goal: {kind: skill, skill: sign language, text: learn to sign with your new grandchild}
    ties: {Ayesha: 20, Imani: 21, Minh: -31}
    possessions: [a reading lamp]
  - name: Renata
    age: 31
    job: ticket clerk
    about: This is your ninth job, and you mean to keep it. You tire fast, need things explained twice and are never afraid to ask.
    sociability: medium
    stamina: low
    aptitude: low
    likes: ask
    savings: 80
    skills: {ticketing: 20, computing: 9}
    goal: {kind: career, text: be promoted to office supervisor}
    ties: {Torsten: 64, Olamide: 67}
    family: [Torsten]
  - name: Olamide
    age: 23
    job: gardener
    about: Every weekend you paint the same lighthouse, and it still leans. You give the pictures away and check whether people hang them.
    sociability: medium
    stamina: medium
    aptitude: low
    likes: praise
    savings: 70
    skills: {gardening: 22, painting: 6}
    goal: {kind: skill, skill: painting, text: paint a picture good enough to sell}
    ties: {Renata: 53, Fergus: 37, Anders: 35, Colette: -36}
  - name: Fergus
    age: 53
    job: bartender
    about: You want to know everyone's business but get the details wrong. Several town rumours began as your honest mistakes.
    sociability: high
    stamina: medium
    aptitude: low
    likes: ask
    savings: 115
    skills: {serving: 37, fishing: 12}
    goal: {kind: savings, text: buy a little caravan by the dunes}
    ties: {Olamide: 25, Xiomara: 34}
    family: [Xiomara]
  - name: Xiomara
    age: 22
    job: postal worker
    about: You run your whole round, shouting good morning. Maps baffle you, and a cheer from a window makes you go twice as fast.
    sociability: high
    stamina: high
    aptitude: low
    likes: praise
    savings: 95
    skills: {delivery: 17, boxing: 15}
    goal: {kind: fitness, text: get in shape for your first fight}
    ties: {Fergus: 43, Torsten: 48, Renata: -19}
    family: [Fergus]
    possessions: [a skipping rope]
  - name: Torsten
    age: 50
    job: welder
    about: After work you split wood until dark, happily alone. You spend almost nothing and blush when anyone admires your gates.
    sociability: low
    stamina: high
    aptitude: medium
    likes: praise
    savings: 540
    skills: {welding: 42, carpentry: 27}
    goal: {kind: savings, text: pay off your cottage five years early}
    ties: {Renata: 48, Xiomara: 34, Olamide: 19}
    family: [Renata]
    possessions: [a set of chisels]
  - name: Cormac
    age: 32
    job: fisher
    about: A good catch means drinks for everybody, and by Sunday you are broke. You haul hard, sing loudly and never learn.
    sociability: high
    stamina: high
    aptitude: low
    likes: joke
    savings: 0
    skills: {fishing: 26, singing: 14}
    goal: {kind: savings, text: put by enough to last the winter}
    ties: {Jomo: -29, Hana: 38, Oksana: 39}
    possessions: [a book of sea songs]
  - name: Hana
    age: 46
    job: fish packer
    about: Coins go into jam jars because bank machines fluster you. You seem stern, yet a silly joke can make you snort.
    sociability: low
    stamina: medium
    aptitude: low
    likes: joke
    savings: 150
    skills: {packing: 33, gardening: 13}
    goal: {kind: savings, text: save for a greenhouse behind your house}
    ties: {Cormac: 45, Lionel: 62}
    family: [Lionel]
    possessions: [a potted geranium]
  - name: Lionel
    age: 60
    job: dock worker
    about: Younger people keep getting the post you were promised. Slow and weary now, you brood alone and would open up if anyone stayed.
    sociability: low
    stamina: low
    aptitude: low
    likes: confide
    savings: 225
    skills: {cargo handling: 36, bookkeeping: 18}
    goal: {kind: career, text: be promoted to a supervisor's desk}
    ties: {Hana: 53, Oksana: 8, Winnie: 32}
    family: [Hana]
  - name: Oksana
    age: 37
    job: deckhand
    about: You worked straight through a fever and told nobody. Shy and slow with new things, you trust one person at a time.
    sociability: low
    stamina: high
    aptitude: low
    likes: confide
    savings: 175
    skills: {ropework: 31, first aid: 24}
    goal: {kind: fitness, text: get your lungs strong after the fever}
    ties: {Lionel: 21, Jomo: 45, Hana: 44}
  - name: Jomo
    age: 20
    job: fish packer
    about: You know two chords and play them at every party. Never tired and never embarrassed, you beg everyone for lessons.
    sociability: high
    stamina: high
    aptitude: low
    likes: ask
    savings: 30
    skills: {packing: 15, guitar: 14}
    goal: {kind: skill, skill: guitar, text: learn enough guitar to join a band}
    ties: {Cormac: -40, Oksana: 37, Keziah: 14, Chiara: 43}
  - name: Valeria
    age: 42
    job: grocer
    about: Your window displays stop people in the street. You greet all comers warmly and keep an exact score of who thanks you.
    sociability: high
    stamina: medium
    aptitude: medium
    likes: praise
    savings: 305
    skills: {selling: 43, decorating: 30}
    goal: {kind: career, text: be made manager of the shop}
    ties: {Tariq: -16, Sandeep: 47}
    partner: Sandeep
    possessions: [a potted geranium]
  - name: Sandeep
    age: 49
    job: ferry pilot
    about: Years ago you led a rescue that came too late. You take the long watches, learn fast and rarely speak of it.
    sociability: low
    stamina: high
    aptitude: high
    likes: confide
    savings: 700
    skills: {navigation: 55, woodcarving: 21}
    goal: {kind: skill, skill: woodcarving, text: carve a figurehead for the old lifeboat}
    ties: {Valeria: 42, Maeve: 27, Tariq: -38}
    partner: Valeria
    possessions: [an oilskin coat]
  - name: Maeve
    age: 65
    job: reporter
    about: Your legs have slowed, so you hold court on the harbour bench. No one passes without being asked about their grandparents.
    sociability: high
    stamina: low
    aptitude: medium
    likes: ask
    savings: 390
    skills: {writing: 52, history: 13}
    goal: {kind: skill, skill: history, text: learn enough to write the town's history}
    ties: {Sandeep: 34, Tariq: 41}
    family: [Tariq]
  - name: Tariq
    age: 38
    job: cook
    about: You can copy any dish after one taste, and you taste all day. Joking about your weight first keeps others from doing it.
    sociability: medium
    stamina: medium
    aptitude: high
    likes: joke
    savings: 245
    skills: {cooking: 43, cycling: 38}
    goal: {kind: fitness, text: cycle up the big hill without walking}
    ties: {Valeria: -5, Maeve: 50}
    family: [Maeve]
    possessions: [a second-hand bicycle, a cook's knife]
  - name: Bronwyn
    age: 27
    job: mechanic
    about: There is always one bolt left over when you finish. You give every engine a silly name and badly want to be taken seriously.
    sociability: medium
    stamina: medium
    aptitude: low
    likes: joke
    savings: 125
    skills: {mechanics: 19, driving: 17}
    goal: {kind: career, text: be promoted to senior hand at the yard}
    ties: {Aroha: -16, Eliseo: 70, Ragna: 70}
    family: [Eliseo, Aroha, Ragna]
    possessions: [a socket set]
  - name: Eliseo
    age: 55
    job: housekeeper
    about: You once owned a hotel and lost it. Now you make beds quietly, rest between floors and guard that story closely.
    sociability: low
    stamina: low
    aptitude: medium
    likes: confide
    savings: 215
    skills: {cleaning: 42, cooking: 27}
    goal: {kind: career, text: become head of housekeeping at the inn}
    ties: {Bronwyn: 61, Ragna: 44, Aroha: 65}
    partner: Ragna
    family: [Bronwyn, Aroha]
    possessions: [a cook's knife]
  - name: Ragna
    age: 57
    job: fisher
    about: Gulls are your favourite company. You row when the old engine dies, which is weekly, and insult it with real affection.
    sociability: low
    stamina: high
    aptitude: medium
    likes: joke
    savings: 410
    skills: {fishing: 51, mechanics: 19}
    goal: {kind: savings, text: buy a new engine for your boat}
    ties: {Eliseo: 61, Desmond: 44, Bronwyn: 64}
    partner: Eliseo
    family: [Bronwyn]
    possessions: [an oilskin coat]
  - name: Desmond
    age: 62
    job: carer
    about: For years you have stood in the back row of the choir. Gentle and easily tired, you need coaxing to believe in yourself.
    sociability: medium
    stamina: low
    aptitude: medium
    likes: praise
    savings: 270
    skills: {caregiving: 49, singing: 17}
    goal: {kind: skill, skill: singing, text: sing a solo with the town choir}
    ties: {Ragna: 62, Aroha: 33, Ayesha: 53}
    family: [Ayesha]
    possessions: [a book of sea songs]
  - name: Aroha
    age: 29
    job: dock worker
    about: You win the arm wrestling every summer. On the quay you hand out nicknames and take over jobs that others do too slowly.
    sociability: medium
    stamina: high
    aptitude: medium
    likes: joke
    savings: 165
    skills: {cargo handling: 34, rowing: 32}
    goal: {kind: career, text: be promoted to running the quay}
    ties: {Bronwyn: -27, Desmond: 44, Eliseo: 54, Quang: 42}
    family: [Eliseo, Bronwyn]
    possessions: [a skipping rope]
  - name: Nico
    age: 19
    job: baker
    about: All knees and elbows, you are first on any dance floor and last off. You drop trays often and live for applause.
    sociability: high
    stamina: high
    aptitude: low
    likes: praise
    savings: 25
    skills: {baking: 20, dancing: 5}
    goal: {kind: skill, skill: dancing, text: learn to dance without counting aloud}
    ties: {Bettina: 47, Halima: 55, Arturo: -10, Wendell: -9}
    family: [Halima]
  - name: Halima
    age: 51
    job: net mender
    about: You design clever patterns that nobody has seen. Crowds drain you, so you work in the attic and dream of being admired.
    sociability: low
    stamina: low
    aptitude: high
    likes: praise
    savings: 460
    skills: {net mending: 55, weaving: 38}
    goal: {kind: savings, text: buy a big loom for your attic}
    ties: {Nico: 45, Jasna: 19, Arturo: -19}
    family: [Nico]
    possessions: [a wool blanket]
  - name: Jasna
    age: 34
    job: gardener
    about: Before dawn you run the cliffs alone, timing every mile. You study hard, win often and pretend the medals mean nothing.
    sociability: low
    stamina: high
    aptitude: high
    likes: praise
    savings: 285
    skills: {gardening: 45, running: 22}
    goal: {kind: fitness, text: run a marathon in under four hours}
    ties: {Halima: 25, Arturo: 22, Bettina: 11}
    possessions: [a pair of walking boots]
  - name: Arturo
    age: 58
    job: nurse
    about: Thirty years of night shifts have used up your strength. You notice what people leave unsaid and work out your sadness in clay.
    sociability: medium
    stamina: low
    aptitude: high
    likes: confide
    savings: 495
    skills: {nursing: 60, pottery: 13}
    goal: {kind: skill, skill: pottery, text: make a teapot that pours properly}
    ties: {Jasna: 28, Bettina: 70, Pavel: 55, Nico: -15}
    family: [Bettina]
  - name: Bettina
    age: 25
    job: carer
    about: You hug everyone, cry easily and give more than you have. Old people call you with their troubles, and you tell them yours.
    sociability: high
    stamina: low
    aptitude: medium
    likes: confide
    savings: 60
    skills: {caregiving: 24, nursing: 22}
    goal: {kind: career, text: be made team leader at the care home}
    ties: {Nico: 52, Arturo: 57}
    family: [Arturo]
  - name: Kenji
    age: 43
    job: boatbuilder
    about: You live alone on a boat you have never finished. Hard work calms you, and you answer personal questions with a straight-faced joke.
    sociability: low
    stamina: high
    aptitude: medium
    likes: joke
    savings: 355
    skills: {carpentry: 35, rowing: 23}
    goal: {kind: fitness, text: get fit for the long rowing race}
    ties: {Greta: 59, Colette: 30, Yara: -21}
    family: [Colette]
    possessions: [a set of chisels]
  - name: Colette
    age: 44
    job: reporter
    about: Quick with a rhyme, you write the headlines everyone repeats. You know every party in town and are a terrible loser.
    sociability: high
    stamina: medium
    aptitude: high
    likes: joke
    savings: 295
    skills: {writing: 50, tennis: 32}
    goal: {kind: fitness, text: get fit enough to beat your brother}
    ties: {Kenji: 42, Mehmet: 51, Siobhan: 27, Mara: 27}
    partner: Mehmet
    family: [Kenji]
  - name: Mehmet
    age: 47
    job: postal worker
    about: Walking all day suits you, and you never forget an address. You share your deepest thoughts with whoever happens to open the door.
    sociability: medium
    stamina: high
    aptitude: high
    likes: confide
    savings: 320
    skills: {delivery: 50, birdwatching: 18}
    goal: {kind: skill, skill: birdwatching, text: learn the call of every shore bird}
    ties: {Colette: 55, Siobhan: 8, Yusuf: 32, Tomas: 50}
    partner: Colette
    possessions: [a pair of walking boots]
  - name: Siobhan
    age: 36
    job: deckhand
    about: You came for one summer, twelve years ago. Each spring you announce you are leaving, and you laugh along when nobody believes it.
    sociability: medium
    stamina: medium
    aptitude: medium
    likes: joke
    savings: 140
    skills: {ropework: 33, cooking: 30}
    goal: {kind: savings, text: save for a van to sell soup from}
    ties: {Mehmet: 20, Yusuf: 45, Kofi: 33, Greta: -22}
    possessions: [a cook's knife]
  - name: Yusuf
    age: 30
    job: bookkeeper
    about: Your work is done by ten, thanks to a program you wrote. You spend the rest of the day slouching and mocking joggers.
    sociability: medium
    stamina: low
    aptitude: high
    likes: joke
    savings: 430
    skills: {bookkeeping: 40, coding: 36}
    goal: {kind: fitness, text: do twenty push-ups without a rest}
    ties: {Siobhan: 28, Greta: 28, Declan: 38}
    possessions: [a deep armchair]
  - name: Greta
    age: 54
    job: fish packer
    about: Most of your photographs show only splashes. The camera still puzzles you, and it takes days to find the nerve to ask for help.
    sociability: low
    stamina: medium
    aptitude: low
    likes: ask
    savings: 180
    skills: {packing: 35, photography: 16}
    goal: {kind: skill, skill: photography, text: take a sharp photograph of a seal}
    ties: {Kenji: 70, Yusuf: 32, Ulrich: 15}
