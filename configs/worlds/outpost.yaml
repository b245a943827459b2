# The personas are fictional and model-written.
version: 1
setting: Lowlantern is a reactor-warmed settlement of greenhouses and drills under a far moon's ice, where one ship calls yearly and founders and ice-born argue about going home to Earth.
test_only: true
places:
  - name: the Long Galley
    about: One steel table runs the length of the canteen, with founders at the warm end and the ice-born by the door.
    suits: [dinner]
  - name: the Drip
    about: The only bar pours beet spirit under a leak that the regulars won't let anyone fix.
    suits: [dinner, hobby]
  - name: the Noodle Hatch
    about: Six stools face a hole in the kitchen wall that sells broth and dumplings between shifts.
    suits: [dinner, shop]
  - name: the Great Greenhouse
    about: Beans, beets and wheat climb five tiers under pink lamps, in air that smells of wet leaves.
    suits: [walk, practice]
  - name: the Dwarf Orchard
    about: Thirty waist-high fruit trees and one bench stand on the only soil brought from Earth.
    suits: [dinner, walk, hobby]
  - name: the Algae Vats
    about: Half of every meal starts in these green tubs, whose smell follows the workers home.
  - name: the Carp Tanks
    about: A catwalk crosses dim pools where the fish rise at the sound of boots.
    suits: [walk, hobby]
  - name: the Reactor Hall
    about: Behind two locked doors hums a reactor that was built for thirty years and has run for forty-one.
  - name: the Air Plant
    about: Fans, filters and water mains crowd a cavern where everyone has to shout.
  - name: the Deep Bore
    about: Two rival crews drill here, beside a hatch that opens on the black sea below.
  - name: the Blue Gallery
    about: A worked-out tunnel loops through two miles of clear ice, with the names of the dead cut into one wall.
    suits: [walk, exercise]
  - name: the Machine Shop
    about: Whatever the ship forgot to bring gets made on these lathes out of something else.
    suits: [practice, study]
  - name: the Patch Room
    about: Pressure suits hang in rows above a sewing table where offcuts are sold by weight.
    suits: [practice, hobby, shop]
  - name: the Schoolroom
    about: Adults take over the small desks each evening, under a sky painted by children who never saw one.
    suits: [study, practice]
  - name: the Radio Loft
    about: A quilted studio plays records to the corridors and takes down the messages from Earth, hours old.
    suits: [practice, hobby]
  - name: the Infirmary
    about: Eight beds, a nursery and a shelf of medical books share one well-heated ward.
    suits: [study]
  - name: the Spin Room
    about: A great turning drum lends Earth weight to anyone who hopes to pass the ship's medical.
    suits: [exercise]
  - name: the Melt Pool
    about: Waste heat keeps a swimming hole open in the ice, steaming at one end and bitter at the other.
    suits: [exercise, hobby]
  - name: the Commissary
    about: The official store has full shelves for a month after the ship and rising prices after that.
    suits: [shop]
  - name: the Swap Tunnel
    about: Traders spread blankets along a service passage and don't say where things came from.
    suits: [shop, walk]
  - name: the Shaft Foot
    about: The freight lift and nine thousand rungs lead from this draughty yard up to the landing field.
    suits: [exercise, walk]
  - name: the Charter Hall
    about: Votes, weddings and dances take place here, beside the posted waiting list for berths to Earth.
    suits: [practice, hobby]
  - name: the First Hut
    about: The shelter where the founders spent their first year now holds the library and the old logbooks.
    suits: [study, hobby]
  - name: the Core Lab
    about: Numbered rods of ancient ice fill the racks around three microscopes and a kettle.
    suits: [study]
  - name: the Steam Laundry
    about: Every sheet and most rumours pass through the warmest room in the settlement.
jobs:
  - {title: reactor engineer, skill: reactor control, wage: 90, effort: low, place: the Reactor Hall, capacity: 2, requires: 45, min_age: 30}
  - {title: doctor, skill: medicine, wage: 88, effort: medium, place: the Infirmary, capacity: 2, requires: 45, min_age: 28}
  - {title: drill boss, skill: drilling, wage: 84, effort: high, place: the Deep Bore, capacity: 2, requires: 42, min_age: 30}
  - {title: diver, skill: diving, wage: 80, effort: high, place: the Deep Bore, capacity: 3, requires: 34, min_age: 21}
  - {title: ice scientist, skill: glaciology, wage: 77, effort: low, place: the Core Lab, capacity: 3, requires: 36}
  - {title: teacher, skill: teaching, wage: 74, effort: medium, place: the Schoolroom, capacity: 3, requires: 30}
  - {title: reactor technician, skill: reactor control, wage: 72, effort: medium, place: the Reactor Hall, capacity: 4, requires: 28, min_age: 21}
  - {title: machinist, skill: machining, wage: 70, effort: medium, place: the Machine Shop, capacity: 4, requires: 26}
  - {title: nurse, skill: medicine, wage: 69, effort: high, place: the Infirmary, capacity: 3, requires: 25}
  - {title: air technician, skill: life support, wage: 66, effort: medium, place: the Air Plant, capacity: 4, requires: 22}
  - {title: driller, skill: drilling, wage: 64, effort: high, place: the Deep Bore, capacity: 8, requires: 16}
  - {title: charter clerk, skill: record keeping, wage: 62, effort: low, place: the Charter Hall, capacity: 3, requires: 22}
  - {title: radio operator, skill: broadcasting, wage: 60, effort: low, place: the Radio Loft, capacity: 4, requires: 18}
  - {title: pipe fitter, skill: pipework, wage: 58, effort: high, place: the Air Plant, capacity: 4, requires: 15}
  - {title: cook, skill: cooking, wage: 56, effort: medium, place: the Long Galley, capacity: 6, requires: 10}
  - {title: cargo hauler, skill: rigging, wage: 55, effort: high, place: the Shaft Foot, capacity: 6, requires: 10}
  - {title: storekeeper, skill: trading, wage: 54, effort: low, place: the Commissary, capacity: 3, requires: 12}
  - {title: suit mender, skill: sewing, wage: 53, effort: low, place: the Patch Room, capacity: 5, requires: 12}
  - {title: grower, skill: growing, wage: 52, effort: medium, place: the Great Greenhouse, capacity: 10, requires: 0}
  - {title: fish keeper, skill: fish farming, wage: 51, effort: medium, place: the Carp Tanks, capacity: 5, requires: 0}
  - {title: carer, skill: caregiving, wage: 50, effort: medium, place: the Infirmary, capacity: 5, requires: 0}
  - {title: bartender, skill: brewing, wage: 49, effort: medium, place: the Drip, capacity: 4, requires: 0, min_age: 21}
  - {title: frost scraper, skill: ice cutting, wage: 47, effort: high, place: the Blue Gallery, capacity: 7, requires: 0}
  - {title: vat skimmer, skill: algae farming, wage: 46, effort: high, place: the Algae Vats, capacity: 7, requires: 0}
  - {title: laundry hand, skill: laundering, wage: 45, effort: medium, place: the Steam Laundry, capacity: 5, requires: 0}
goods:
  - {name: a jar of orchard jam, price: 15, use: comfort}
  - {name: a recording of rain, price: 22, use: comfort}
  - {name: a pair of felt slippers, price: 30, use: comfort}
  - {name: a tin of real coffee, price: 55, use: comfort}
  - {name: a parachute quilt, price: 70, use: comfort}
  - {name: a heated vest, price: 95, use: comfort}
  - {name: a potted lemon tree, price: 130, use: comfort}
  - {name: a sunrise lamp, price: 170, use: comfort}
  - {name: a wooden chair, price: 250, use: comfort}
  - {name: a set of stretch bands, price: 25, use: fitness}
  - {name: a pair of tunnel skates, price: 85, use: fitness}
  - {name: a weighted harness, price: 140, use: fitness}
  - {name: a grafting knife, price: 35, use: skill, skill: growing}
  - {name: a box of drawing chalks, price: 40, use: skill, skill: drawing}
  - {name: a medical handbook, price: 75, use: skill, skill: medicine}
  - {name: a set of calipers, price: 90, use: skill, skill: machining}
  - {name: an annotated reactor manual, price: 120, use: skill, skill: reactor control}
  - {name: a secondhand accordion, price: 210, use: skill, skill: accordion}
occasions:
  - {title: the seed swap, place: the Great Greenhouse, skill: growing}
  - {title: the Landing Day supper, place: the Long Galley}
  - {title: the debate on going home, place: the Charter Hall, skill: public speaking}
  - {title: the ship's unloading, place: the Shaft Foot, skill: rigging}
  - {title: the reading of the Earth mail, place: the Radio Loft}
  - {title: the blossom picnic, place: the Dwarf Orchard}
  - {title: the tunnel skating race, place: the Blue Gallery, skill: skating}
  - {title: the pressure leak drill, place: the Air Plant, skill: life support}
  - {title: the vigil for the lost crew, place: the Blue Gallery}
  - {title: the drillers' singalong, place: the Drip, skill: singing}
  - {title: the repair evening, place: the Machine Shop, skill: machining}
  - {title: the midnight plunge, place: the Melt Pool}
  - {title: the ice-born ceiling dance, place: the Charter Hall, skill: dancing}
  - {title: the unclaimed crate auction, place: the Swap Tunnel}
personas:
  - name: Ysolde
    age: 76
    job: charter clerk
    about: You drafted the charter, which promised everyone passage home, and you quote it by clause. You call people of forty children and cannot understand why your own daughter argues for staying.
    sociability: medium
    stamina: low
    aptitude: high
    likes: praise
    savings: 540
    skills: {record keeping: 58, public speaking: 47}
    goal: {kind: career, text: chair the council that decides on going home}
    ties: {Barnaby: 62, Anouk: 28, Lucan: 41, Gudrun: -48, Montague: 30}
    partner: Barnaby
    family: [Anouk, Lucan, Wren, Tendai]
    possessions: [a wooden chair]
  - name: Barnaby
    age: 78
    job: grower
    about: You carried the first apple cuttings here inside your shirt. You murmur to trees, nap between rows and have never told your wife that you mean to be buried in this ice.
    sociability: low
    stamina: low
    aptitude: medium
    likes: confide
    savings: 310
    skills: {growing: 57, drawing: 18}
    goal: {kind: skill, skill: drawing, text: draw every tree in the orchard before your eyes fail}
    ties: {Ysolde: 70, Wren: 64, Xiulan: 44, Anouk: 50}
    partner: Ysolde
    family: [Anouk, Lucan, Wren, Tendai]
    possessions: [a grafting knife]
  - name: Anouk
    age: 40
    job: reactor engineer
    about: You were the first baby born here and are sick of being a symbol. You work double shifts without a yawn, answer feelings with figures and intend to prove that the reactor can outlast your mother.
    sociability: medium
    stamina: high
    aptitude: high
    likes: ask
    savings: 430
    skills: {reactor control: 52, public speaking: 24}
    goal: {kind: career, text: take full charge of the reactor}
    ties: {Tendai: 66, Ysolde: -22, Wren: 48, Haruto: 35, Gudrun: 46}
    partner: Tendai
    family: [Ysolde, Barnaby, Lucan, Wren]
    possessions: [an annotated reactor manual]
  - name: Tendai
    age: 43
    job: driller
    about: You arrived aged two, so neither founders nor ice-born claim you. You referee family dinners with terrible puns, never tire on the rig and cheerfully admit that you can't follow your wife's work.
    sociability: high
    stamina: high
    aptitude: low
    likes: joke
    savings: 180
    skills: {drilling: 36, singing: 27}
    goal: {kind: savings, text: rent a cabin with a second room}
    ties: {Anouk: 74, Wren: 60, Ulan: 42, Leif: -18}
    partner: Anouk
    family: [Ysolde, Barnaby, Lucan, Wren]
  - name: Wren
    age: 19
    job: frost scraper
    about: Your mother holds you up as proof that the young want to stay. You learned three Earth languages from old tapes, train in the Spin Room after midnight and blame the bruises on skating.
    sociability: medium
    stamina: medium
    aptitude: high
    likes: confide
    savings: 60
    skills: {ice cutting: 14, skating: 33}
    goal: {kind: fitness, text: pass the ship's medical without your mother knowing}
    ties: {Barnaby: 68, Anouk: 15, Bashir: 52, Clover: 44, Tendai: 50}
    family: [Ysolde, Barnaby, Anouk, Lucan, Tendai]
    possessions: [a pair of tunnel skates]
  - name: Lucan
    age: 35
    job: radio operator
    about: Being the famous first baby's brother taught you to fill any silence. You present the breakfast show in a borrowed Earth accent, collapse by lunch and take the side of whoever complimented you last.
    sociability: high
    stamina: low
    aptitude: medium
    likes: praise
    savings: 90
    skills: {broadcasting: 38, singing: 20}
    goal: {kind: career, text: host the main evening programme}
    ties: {Ysolde: 45, Anouk: -26, Delphine: 55, Obinna: -30}
    family: [Ysolde, Barnaby, Anouk, Wren, Tendai]
    possessions: [a tin of real coffee]
  - name: Radomir
    age: 68
    job: drill boss
    about: Twelve years ago you gave the order to keep drilling, and four people drowned. You have refused every new method since, speak in grunts and check each harness on your crew twice.
    sociability: low
    stamina: medium
    aptitude: low
    likes: praise
    savings: 480
    skills: {drilling: 56}
    goal: {kind: savings, text: leave something to each family of the lost crew}
    ties: {Folasade: 63, Dayo: 30, Gudrun: -35, Brigid: 48, Ludmila: 20}
    partner: Folasade
    family: [Dayo, Milena]
    possessions: [a heated vest]
  - name: Folasade
    age: 66
    job: doctor
    about: You delivered most of the ice-born and remind them of it in public. Your scans show how few of their hearts could bear Earth, and you keep finding reasons to delay the report.
    sociability: high
    stamina: medium
    aptitude: high
    likes: ask
    savings: 560
    skills: {medicine: 60, teaching: 28}
    goal: {kind: skill, skill: teaching, text: train an ice-born doctor to replace you}
    ties: {Radomir: 58, Milena: 72, Dayo: 47, Evander: -28, Perpetua: 40}
    partner: Radomir
    family: [Dayo, Milena]
    possessions: [a medical handbook]
  - name: Dayo
    age: 34
    job: driller
    about: You left your father's crew for its rival and announced it in the canteen. You chalk your daily depth on the wall, outlast everyone at parties and still look to see whether he has read it.
    sociability: high
    stamina: high
    aptitude: medium
    likes: praise
    savings: 120
    skills: {drilling: 39, wrestling: 30}
    goal: {kind: career, text: run a drill crew of your own}
    ties: {Radomir: -24, Folasade: 52, Gudrun: 58, Leif: 45, Milena: 36}
    family: [Radomir, Folasade, Milena]
  - name: Milena
    age: 30
    job: nurse
    about: Everyone assumes that you will be the next doctor, and the books come easily. You fainted at your last operation, passed it off as hunger and now apologise before almost every sentence.
    sociability: medium
    stamina: low
    aptitude: high
    likes: confide
    savings: 260
    skills: {medicine: 37}
    goal: {kind: fitness, text: stay on your feet through a whole operation}
    ties: {Iktan: 71, Folasade: 49, Radomir: 40, Hyejin: 43}
    partner: Iktan
    family: [Radomir, Folasade, Dayo]
    possessions: [a medical handbook]
  - name: Iktan
    age: 31
    job: diver
    about: On your ninetieth dive a row of lights answered your torch. The camera recorded nothing. You volunteer for every long descent, say little at meals and sketch the same pattern on napkins.
    sociability: low
    stamina: high
    aptitude: medium
    likes: ask
    savings: 340
    skills: {diving: 41, drawing: 15}
    goal: {kind: skill, skill: drawing, text: draw what you saw under the ice}
    ties: {Milena: 76, Moana: 42, Quilla: 30, Lazlo: -33}
    partner: Milena
    possessions: [a box of drawing chalks]
  - name: Haruto
    age: 71
    job: reactor engineer
    about: Widowed and short of breath, you can diagnose the reactor by laying a palm on the wall. You believe that it has six years left, and say so in the same mild voice as good morning.
    sociability: low
    stamina: low
    aptitude: high
    likes: ask
    savings: 600
    skills: {reactor control: 60, chess: 42}
    goal: {kind: fitness, text: stay well enough to see the reactor through its refit}
    ties: {Emiko: 55, Sora: -20, Anouk: 51, Eskil: 46}
    family: [Emiko, Sora]
    possessions: [an annotated reactor manual, a pair of felt slippers]
  - name: Emiko
    age: 37
    job: teacher
    about: You must teach rivers and horses to children who will never meet either, and you haven't either. You do the animal noises by guesswork, recruit for staying at every party and hide the official syllabus.
    sociability: high
    stamina: medium
    aptitude: medium
    likes: joke
    savings: 230
    skills: {teaching: 40, drawing: 26}
    goal: {kind: career, text: become head of the school and rewrite its lessons}
    ties: {Pilar: 73, Haruto: 44, Sora: 50, Eamon: -27}
    partner: Pilar
    family: [Haruto, Sora]
    possessions: [a box of drawing chalks]
  - name: Pilar
    age: 38
    job: machinist
    about: You came on a two-year contract and let the ship leave without you, for love. You can copy any part by eye, finish no sentence that a shrug could finish and miss thunderstorms terribly.
    sociability: low
    stamina: medium
    aptitude: high
    likes: confide
    savings: 370
    skills: {machining: 46, accordion: 12}
    goal: {kind: skill, skill: accordion, text: play a whole waltz for your wife}
    ties: {Emiko: 78, Eskil: 38, Davit: -21, Roxana: 33}
    partner: Emiko
    possessions: [a secondhand accordion]
  - name: Sora
    age: 33
    job: vat skimmer
    about: You got the best reactor marks ever recorded, then walked out after one night alone at the controls. You prefer slime, which can't kill anybody, and meet talk of wasted talent with bone-dry politeness.
    sociability: low
    stamina: medium
    aptitude: high
    likes: joke
    savings: 70
    skills: {algae farming: 27, reactor control: 31}
    goal: {kind: skill, skill: algae farming, text: breed an algae that tastes of something}
    ties: {Emiko: 53, Haruto: -32, Fenna: 34, Dimas: 26}
    family: [Haruto, Emiko]
  - name: Consuelo
    age: 69
    job: cook
    about: You still cook your grandmother's recipes, though every ingredient is now algae, and refuse to learn others. You run the kitchen from a stool, call everyone my heart and have had a suitcase packed for nine years.
    sociability: high
    stamina: low
    aptitude: low
    likes: praise
    savings: 290
    skills: {cooking: 54, singing: 30}
    goal: {kind: savings, text: buy two berths home to your village}
    ties: {Aurelio: 67, Paloma: 25, Chucho: 63, Yevgenia: -44, Marguerite: 41}
    partner: Aurelio
    family: [Paloma, Chucho]
    possessions: [a jar of orchard jam]
  - name: Aurelio
    age: 72
    job: fish keeper
    about: You name the carp after council members so that harvest day is easier. You muddle dates, dodge your knee exercises and have lost part of your wife's fare money at cards.
    sociability: medium
    stamina: low
    aptitude: low
    likes: joke
    savings: 210
    skills: {fish farming: 49, cards: 35}
    goal: {kind: fitness, text: get your knees fit for Earth weight}
    ties: {Consuelo: 72, Paloma: 48, Fitzroy: 37, Osric: 29}
    partner: Consuelo
    family: [Paloma, Chucho]
    possessions: [a set of stretch bands]
  - name: Paloma
    age: 36
    job: cook
    about: You think that algae should taste proudly of algae. After a full shift under your mother you invent dishes until three, sell them at the Noodle Hatch and demand marks out of ten.
    sociability: medium
    stamina: high
    aptitude: high
    likes: praise
    savings: 250
    skills: {cooking: 43, brewing: 17}
    goal: {kind: career, text: take over the kitchen and change the menu}
    ties: {Consuelo: -19, Aurelio: 51, Chucho: 35, Nanami: 47, Pim: 31}
    family: [Consuelo, Aurelio, Chucho]
  - name: Chucho
    age: 28
    job: cargo hauler
    about: You can dance on the ceiling all night but can't keep a dollar until morning. Every debt is written on your forearm, and you honestly forget that it washes off.
    sociability: high
    stamina: high
    aptitude: low
    likes: joke
    savings: 45
    skills: {rigging: 26, dancing: 37}
    goal: {kind: savings, text: pay back everyone you have borrowed from}
    ties: {Consuelo: 60, Kasimir: 54, Lark: 36, Zainab: -29, Suvi: 48}
    family: [Consuelo, Aurelio, Paloma]
  - name: Meera
    age: 63
    job: ice scientist
    about: You came to find life in the sea below and have published forty years of nothing. Leaving would make that final. You correct people's wording, miss birthdays and always need just one more core.
    sociability: low
    stamina: medium
    aptitude: high
    likes: ask
    savings: 470
    skills: {glaciology: 58, writing: 33}
    goal: {kind: career, text: be named chief scientist before the funding ends}
    ties: {Eamon: 54, Kavya: 61, Ronan: 12, Lazlo: -41, Quilla: 45}
    partner: Eamon
    family: [Kavya, Ronan]
    possessions: [a tin of real coffee]
  - name: Eamon
    age: 65
    job: teacher
    about: You followed your wife here for what she called five years. You recite poems about wet fields to anyone standing still, wheeze on ladders and weep easily, especially when the pupils laugh.
    sociability: high
    stamina: low
    aptitude: medium
    likes: confide
    savings: 280
    skills: {teaching: 51, writing: 36}
    goal: {kind: fitness, text: get enough breath back to walk in a wet field again}
    ties: {Meera: 59, Ronan: 56, Kavya: 42, Emiko: -16, Thaddeus: 44}
    partner: Meera
    family: [Kavya, Ronan]
    possessions: [a recording of rain]
  - name: Kavya
    age: 27
    job: diver
    about: You took up diving because samples were the only thing your mother looked at. Now you love it, accept any dare and come up with less air in reserve than you write down.
    sociability: medium
    stamina: high
    aptitude: medium
    likes: joke
    savings: 200
    skills: {diving: 36, skating: 40}
    goal: {kind: fitness, text: swim the cold end of the Melt Pool forty times}
    ties: {Meera: 33, Ronan: 49, Moana: 57, Sefa: 31, Montague: -25}
    family: [Meera, Eamon, Ronan]
    possessions: [a pair of tunnel skates]
  - name: Ronan
    age: 23
    job: laundry hand
    about: The slow child of two scholars, you tire early and read with a finger. You practise music behind the dryers, where nobody can hear, and have sent eleven unsigned song requests to the night announcer.
    sociability: low
    stamina: low
    aptitude: low
    likes: confide
    savings: 85
    skills: {laundering: 18, accordion: 21}
    goal: {kind: skill, skill: accordion, text: play in front of people just once}
    ties: {Eamon: 52, Meera: -23, Kavya: 55, Calliope: 46}
    family: [Meera, Eamon, Kavya]
    possessions: [a secondhand accordion]
  - name: Zainab
    age: 52
    job: storekeeper
    about: You were eleven in the hungry first year and have counted things ever since. You know the stock to the last button, ask customers why they need it and keep forty tins behind a false wall.
    sociability: medium
    stamina: medium
    aptitude: high
    likes: ask
    savings: 510
    skills: {trading: 48, record keeping: 34}
    goal: {kind: savings, text: build a reserve for the year the ship doesn't come}
    ties: {Wojtek: 61, Nasrin: 54, Jadwiga: 58, Bashir: 39, Lark: -38}
    partner: Wojtek
    family: [Jadwiga, Bashir, Nasrin]
    possessions: [a heated vest]
  - name: Wojtek
    age: 55
    job: pipe fitter
    about: You accept a snack at every cabin where you mend a tap, and last month you got stuck in a duct. You tell that story yourself, at length, and fix everything by hitting it first.
    sociability: high
    stamina: medium
    aptitude: low
    likes: joke
    savings: 190
    skills: {pipework: 44, brewing: 25}
    goal: {kind: fitness, text: fit through the service crawlway again}
    ties: {Zainab: 69, Bashir: 57, Jadwiga: 50, Gaspard: 43, Nasrin: -15}
    partner: Zainab
    family: [Jadwiga, Bashir, Nasrin]
    possessions: [a pair of felt slippers]
  - name: Jadwiga
    age: 26
    job: reactor technician
    about: You plan your days in quarter hours and need five hours of sleep. You reported a colleague for dozing, were entirely correct and can't see why nobody has sat with you since.
    sociability: low
    stamina: high
    aptitude: high
    likes: praise
    savings: 330
    skills: {reactor control: 38}
    goal: {kind: career, text: become the youngest shift leader at the reactor}
    ties: {Zainab: 46, Bashir: -17, Anouk: 62, Temur: -36}
    family: [Zainab, Wojtek, Bashir, Nasrin]
    possessions: [an annotated reactor manual]
  - name: Bashir
    age: 21
    job: frost scraper
    about: You scratch THIS IS HOME into the tunnel frost at night and are paid to scrape it off by day. You love a crowd, mangle long words and believe that nobody suspects you.
    sociability: high
    stamina: medium
    aptitude: low
    likes: praise
    savings: 55
    skills: {ice cutting: 17, public speaking: 13}
    goal: {kind: skill, skill: public speaking, text: give a speech that silences the founders}
    ties: {Wren: 59, Nasrin: 47, Jadwiga: -20, Ysolde: -42, Gudrun: 50}
    family: [Zainab, Wojtek, Jadwiga, Nasrin]
  - name: Nasrin
    age: 77
    job: suit mender
    about: No seam of yours has ever failed, though you now manage only a few a day. You consult your husband's urn aloud and pass on its opinions, which are ruder than you would dare to be.
    sociability: medium
    stamina: low
    aptitude: medium
    likes: confide
    savings: 350
    skills: {sewing: 59, storytelling: 41}
    goal: {kind: savings, text: pay for your husband's ashes to travel home}
    ties: {Zainab: 57, Bashir: 65, Tuyet: 42, Ignatius: 34, Wojtek: -21}
    family: [Zainab, Wojtek, Jadwiga, Bashir]
    possessions: [a parachute quilt]
  - name: Tupaq
    age: 47
    job: grower
    about: You landed at six with a pocketful of your grandfather's seed potatoes. You haul compost for hours to an unlicensed plot in a dead tunnel, and think so long before answering that people leave.
    sociability: low
    stamina: high
    aptitude: medium
    likes: ask
    savings: 240
    skills: {growing: 45, ice cutting: 19}
    goal: {kind: skill, skill: growing, text: raise a potato that thrives in the cold tunnels}
    ties: {Solveig: 64, Inti: 51, Liv: 55, Abeba: -24}
    partner: Solveig
    family: [Inti, Liv, Eskil]
    possessions: [a grafting knife]
  - name: Solveig
    age: 46
    job: air technician
    about: You once slept through an air alarm. Nobody died, but you have hardly slept since. You hold a thread up to every vent that you pass and ask people mid-conversation whether they have a headache.
    sociability: medium
    stamina: low
    aptitude: medium
    likes: confide
    savings: 300
    skills: {life support: 42, knitting: 29}
    goal: {kind: fitness, text: sleep through the night and wake up strong}
    ties: {Tupaq: 68, Eskil: 45, Liv: 60, Inti: 41, Corwin: -30}
    partner: Tupaq
    family: [Inti, Liv, Eskil]
    possessions: [a sunrise lamp]
  - name: Inti
    age: 22
    job: grower
    about: You worked out at fourteen what a homesick founder will pay for one strawberry. You talk fast, remember everyone's weakness and blame the missing fruit on slugs, which have never reached this moon.
    sociability: high
    stamina: medium
    aptitude: high
    likes: joke
    savings: 110
    skills: {growing: 24, trading: 18}
    goal: {kind: savings, text: open a strawberry stall in the Swap Tunnel}
    ties: {Tupaq: 32, Liv: 44, Lark: 49, Clover: 35}
    family: [Tupaq, Solveig, Liv, Eskil]
  - name: Liv
    age: 20
    job: carer
    about: Frightened old people calm down when you come in, but the names of bones won't stay in your head. You chant them while making beds and say yes to every favour, then cry in the cupboard.
    sociability: medium
    stamina: medium
    aptitude: low
    likes: praise
    savings: 95
    skills: {caregiving: 19, medicine: 10}
    goal: {kind: skill, skill: medicine, text: pass the nursing exam on your third try}
    ties: {Solveig: 53, Eskil: 67, Inti: 28, Hamza: 40, Hyejin: 33}
    family: [Tupaq, Solveig, Inti, Eskil]
    possessions: [a medical handbook]
  - name: Eskil
    age: 75
    job: machinist
    about: Half the hinges in the settlement bear your initials. Your hands have begun to shake, so you keep them in your pockets, growl at visitors and call it training when the apprentice does your fine work.
    sociability: low
    stamina: low
    aptitude: medium
    likes: praise
    savings: 420
    skills: {machining: 58, chess: 30}
    goal: {kind: fitness, text: steady your hands enough to keep your lathe}
    ties: {Liv: 62, Solveig: 40, Haruto: 52, Roxana: 47, Davit: -34}
    family: [Tupaq, Solveig, Inti, Liv]
    possessions: [a set of calipers]
  - name: Gudrun
    age: 39
    job: drill boss
    about: Your father drowned in the bore, and you won't leave him or hear Earth called home. You lead the ice-born from table tops after twelve-hour shifts and treat any doubt as desertion.
    sociability: high
    stamina: high
    aptitude: medium
    likes: ask
    savings: 360
    skills: {drilling: 49, public speaking: 38}
    goal: {kind: career, text: lead both drill crews and the campaign to stay}
    ties: {Cheng: 65, Leif: 52, Ysolde: -55, Radomir: -40, Dayo: 37}
    partner: Cheng
    family: [Leif]
    possessions: [a heated vest]
  - name: Cheng
    age: 42
    job: bartender
    about: Your wife leads the campaign to stay and your mother begs to go. You nod to both, polish clean glasses when cornered and have quietly put your name on the berth list under another spelling.
    sociability: medium
    stamina: medium
    aptitude: medium
    likes: confide
    savings: 220
    skills: {brewing: 39, cooking: 20}
    goal: {kind: savings, text: put by enough to take your mother to see the sea}
    ties: {Gudrun: 70, Xiulan: 66, Thaddeus: 38, Delphine: 24}
    partner: Gudrun
    family: [Xiulan]
  - name: Leif
    age: 32
    job: driller
    about: You swapped shifts with your father on the day the bore flooded. You take the heaviest end of everything, learn slowly and have carved his face six times without getting the mouth right.
    sociability: low
    stamina: high
    aptitude: low
    likes: confide
    savings: 150
    skills: {drilling: 31, ice cutting: 26}
    goal: {kind: skill, skill: ice cutting, text: carve a proper memorial for the lost crew}
    ties: {Gudrun: 56, Dayo: 39, Radomir: -58, Ludmila: 35}
    family: [Gudrun]
  - name: Xiulan
    age: 73
    job: grower
    about: You designed the greenhouse, and pollinated it with a paintbrush for forty years. Now you want a real bee. You question people like a customs officer, arrange their marriages and hide how dizzy you get.
    sociability: high
    stamina: low
    aptitude: high
    likes: ask
    savings: 390
    skills: {growing: 55, cards: 44}
    goal: {kind: fitness, text: last an hour in the Spin Room}
    ties: {Cheng: 71, Barnaby: 48, Gudrun: -31, Rukmini: 39, Marguerite: 36}
    family: [Cheng]
    possessions: [a potted lemon tree]
  - name: Obinna
    age: 58
    job: radio operator
    about: Your deep, slow voice reads the evening news. Months ago you decoded a message hinting that the ship may stop coming, and you are still deciding on the right evening to read it.
    sociability: medium
    stamina: medium
    aptitude: high
    likes: confide
    savings: 380
    skills: {broadcasting: 52, writing: 31}
    goal: {kind: career, text: be made head of the radio station}
    ties: {Thaddeus: 75, Ignatius: 29, Calliope: 43, Lucan: -22, Parisa: 26}
    partner: Thaddeus
    possessions: [a tin of real coffee]
  - name: Thaddeus
    age: 61
    job: bartender
    about: You came as the expedition's youngest geologist and were no good at it. Your tales of Earth grow every year, and a whole generation now believes that you owned a giraffe. Stairs defeat you.
    sociability: high
    stamina: low
    aptitude: low
    likes: joke
    savings: 130
    skills: {brewing: 46, storytelling: 43}
    goal: {kind: fitness, text: stop sampling the stock and get your wind back}
    ties: {Obinna: 73, Eamon: 46, Cheng: 41, Evander: -19, Piet: 32}
    partner: Obinna
    possessions: [a pair of felt slippers]
  - name: Nalani
    age: 29
    job: air technician
    about: Births are rationed by the air supply, and your own sums show room for twelve more. You carry the graph everywhere, explain it at other people's weddings and have already knitted a very small hat.
    sociability: high
    stamina: medium
    aptitude: high
    likes: ask
    savings: 270
    skills: {life support: 35, singing: 28}
    goal: {kind: savings, text: afford the council's fee for having a child}
    ties: {Kasimir: 69, Ashkan: 38, Hyejin: 45, Montague: -43}
    partner: Kasimir
  - name: Kasimir
    age: 30
    job: cargo hauler
    about: You can shift a crate that needs three people, but the manifests swim when you read them. You pretend to have lost your glasses, and worry about what you could ever teach a child.
    sociability: medium
    stamina: high
    aptitude: low
    likes: praise
    savings: 160
    skills: {rigging: 32}
    goal: {kind: career, text: become foreman of the freight lift}
    ties: {Nalani: 77, Chucho: 47, Bruna: 36, Anatole: -26}
    partner: Nalani
    possessions: [a weighted harness]
  - name: Fenna
    age: 25
    job: vat skimmer
    about: You are green to the elbows and have stopped scrubbing. Your rude songs about founders are sung in every tunnel, though you forget your own verses and never notice that you have gone too far.
    sociability: high
    stamina: medium
    aptitude: low
    likes: joke
    savings: 75
    skills: {algae farming: 22, singing: 34}
    goal: {kind: skill, skill: singing, text: sing a song of your own on the radio}
    ties: {Jericho: 66, Piet: 30, Sora: 41, Suvi: 50, Philippa: -22}
    partner: Jericho
    family: [Piet]
  - name: Jericho
    age: 26
    job: driller
    about: You signed on three ships ago under your cousin's name to escape a debt. You work any overtime, avoid cameras and can't propose to the woman you love without telling her what you are called.
    sociability: low
    stamina: high
    aptitude: medium
    likes: confide
    savings: 290
    skills: {drilling: 25, cooking: 12}
    goal: {kind: savings, text: buy yourself out of your drilling contract}
    ties: {Fenna: 72, Sefa: 35, Vesna: 22, Piet: -27}
    partner: Fenna
  - name: Marguerite
    age: 70
    job: laundry hand
    about: You buried one husband, divorced another and fell in love at sixty-eight. You read people's pockets like newspapers and begin most conversations by saying that you really shouldn't repeat this.
    sociability: high
    stamina: medium
    aptitude: medium
    likes: confide
    savings: 200
    skills: {laundering: 44, dancing: 32}
    goal: {kind: savings, text: order a red wedding dress from Earth}
    ties: {Sipho: 74, Consuelo: 45, Xiulan: 33, Teodoro: 28, Perpetua: -35}
    partner: Sipho
    possessions: [a jar of orchard jam]
  - name: Sipho
    age: 67
    job: frost scraper
    about: You governed the settlement for ten years, resigned mid-meeting and picked up a scraper. You walk twelve miles a day, have never been happier and answer political questions with remarks about frost.
    sociability: low
    stamina: high
    aptitude: medium
    likes: joke
    savings: 330
    skills: {ice cutting: 48, dancing: 10}
    goal: {kind: skill, skill: dancing, text: dance at your wedding without counting aloud}
    ties: {Marguerite: 79, Arjun: 37, Wren: 28, Ysolde: -18}
    partner: Marguerite
    possessions: [a heated vest]
  - name: Evander
    age: 44
    job: doctor
    about: A brilliant surgeon until a lawsuit, you took the only post that asked no questions. You are always cold, call patients by their complaints and cross off the days, yet sit up all night with the dying.
    sociability: low
    stamina: low
    aptitude: high
    likes: praise
    savings: 580
    skills: {medicine: 51, chess: 28}
    goal: {kind: savings, text: clear your debts on Earth and leave}
    ties: {Folasade: -20, Baptiste: 31, Lazlo: 34}
    possessions: [a sunrise lamp, a tin of real coffee]
  - name: Lazlo
    age: 49
    job: ice scientist
    about: You arrived five years ago with a wooden chair and a press release already written. You hold court at dinner, send juniors wherever there are ladders and say we about their findings.
    sociability: high
    stamina: low
    aptitude: medium
    likes: praise
    savings: 320
    skills: {glaciology: 41, public speaking: 30}
    goal: {kind: career, text: get your name on a great discovery}
    ties: {Meera: -37, Quilla: 24, Evander: 29, Montague: 40}
    possessions: [a wooden chair]
  - name: Quilla
    age: 28
    job: ice scientist
    about: Something divided on your microscope slide last year, and you have told nobody, in case it came off your own glove. You whisper, label everything twice and keep the slide in your lunch box.
    sociability: low
    stamina: medium
    aptitude: high
    likes: confide
    savings: 210
    skills: {glaciology: 39, diving: 11}
    goal: {kind: skill, skill: diving, text: dive deep enough to take your own sample}
    ties: {Meera: 58, Lazlo: -46, Iktan: 41, Elio: 32}
  - name: Moana
    age: 45
    job: diver
    about: You brought up three of the four bodies when the bore flooded. You swim before breakfast, make people repeat instructions back to you and suspect that your favourite pupil is faking her air log.
    sociability: medium
    stamina: high
    aptitude: medium
    likes: ask
    savings: 400
    skills: {diving: 54, teaching: 22}
    goal: {kind: career, text: become dive master and write the safety rules}
    ties: {Sefa: 68, Kavya: 44, Iktan: 47, Brigid: 39, Lazlo: -28}
    family: [Sefa]
    possessions: [a weighted harness]
  - name: Temur
    age: 36
    job: reactor technician
    about: You are raising twin toddlers alone and were reported for dozing at the coolant desk. You joke through your yawns, find toy bricks in your pockets and would rather drop than ask for help.
    sociability: medium
    stamina: low
    aptitude: medium
    likes: joke
    savings: 140
    skills: {reactor control: 33, cards: 31}
    goal: {kind: fitness, text: have the energy for both the twins and the night shift}
    ties: {Jadwiga: -45, Ozias: 34, Oona: 52, Fitzroy: 23}
  - name: Philippa
    age: 54
    job: reactor technician
    about: Dragged here at thirteen, you have never forgiven your parents or the moon. You follow each checklist to the letter, keep your watch on your old school's time and note down everyone promoted past you.
    sociability: low
    stamina: medium
    aptitude: low
    likes: praise
    savings: 450
    skills: {reactor control: 40, knitting: 36}
    goal: {kind: career, text: be promoted after twenty years at the same desk}
    ties: {Ozias: 63, Anouk: -39, Haruto: 43, Ilse: 35}
    family: [Ozias]
    possessions: [a pair of felt slippers]
  - name: Ozias
    age: 24
    job: reactor technician
    about: Your mother has planned your whole life on Earth, down to the street. Pictures of open sky make you sick with fright. You pick things up quickly, tire quickly and say maybe when you mean never.
    sociability: medium
    stamina: low
    aptitude: high
    likes: confide
    savings: 180
    skills: {reactor control: 30, drawing: 27}
    goal: {kind: skill, skill: drawing, text: paint a mural of the settlement as it really is}
    ties: {Philippa: 21, Temur: 37, Elio: 58, Roxana: 30}
    family: [Philippa]
    possessions: [a box of drawing chalks]
  - name: Ngozi
    age: 48
    job: teacher
    about: You came nine ships ago from a school of two thousand and find one classroom restful. You run four committees, jog between them and make quarrelling adults take turns holding a spoon.
    sociability: high
    stamina: high
    aptitude: medium
    likes: ask
    savings: 310
    skills: {teaching: 45, public speaking: 33}
    goal: {kind: skill, skill: public speaking, text: talk both sides into one plan for the future}
    ties: {Emiko: 42, Eamon: 39, Parisa: 46, Cosmo: 27, Ulan: -17}
    possessions: [a set of stretch bands]
  - name: Davit
    age: 43
    job: machinist
    about: You have noticed the old master's hands shaking and keep a drawer of his spoiled parts. You tell yourself that it is about safety. You arrive first, leave last and begin insults with no offence.
    sociability: medium
    stamina: high
    aptitude: medium
    likes: praise
    savings: 350
    skills: {machining: 42, trading: 24}
    goal: {kind: career, text: be put in charge of the Machine Shop}
    ties: {Eskil: -29, Pilar: 18, Anatole: 41, Bruna: 33}
    possessions: [a set of calipers]
  - name: Roxana
    age: 25
    job: machinist
    about: You secretly redo your teacher's work at night so that he can keep his pride. You take apart whatever you are handed, talk to people's boots and think that independence is mostly a matter of bearings.
    sociability: low
    stamina: medium
    aptitude: high
    likes: ask
    savings: 170
    skills: {machining: 35, skating: 22}
    goal: {kind: skill, skill: machining, text: build a pump from nothing that came by ship}
    ties: {Eskil: 66, Pilar: 40, Davit: -42, Zuri: 36}
    possessions: [a set of calipers]
  - name: Baptiste
    age: 51
    job: nurse
    about: Years as an army orderly left you tireless, loud and baffled by new machines. You waltz patients to the toilet and record a message every week for a daughter who has answered twice.
    sociability: high
    stamina: high
    aptitude: low
    likes: joke
    savings: 230
    skills: {medicine: 34, dancing: 35}
    goal: {kind: savings, text: bring your daughter out on the next ship}
    ties: {Evander: 36, Hyejin: 42, Ilse: 30, Dimas: 48}
    possessions: [a recording of rain]
  - name: Hyejin
    age: 33
    job: nurse
    about: You run the Spin Room medicals and have failed most of your friends. Suspecting that the doctor is hiding something, you experiment on yourself, wear weights under your uniform and take your pulse while people talk.
    sociability: medium
    stamina: medium
    aptitude: medium
    likes: ask
    savings: 280
    skills: {medicine: 32, skating: 25}
    goal: {kind: fitness, text: prove that an ice-born body can bear Earth weight}
    ties: {Milena: 47, Nalani: 41, Baptiste: 34, Folasade: -25, Zuri: 29}
    possessions: [a weighted harness]
  - name: Corwin
    age: 60
    job: air technician
    about: You are certain that Earth abandoned the settlement years ago and that the mail is forged. You misread most evidence, rest often on account of the fumes and lower your voice near vents.
    sociability: low
    stamina: low
    aptitude: low
    likes: ask
    savings: 490
    skills: {life support: 37}
    goal: {kind: savings, text: afford a cabin with its own air supply}
    ties: {Ashkan: 20, Solveig: 16, Montague: -47, Osric: 38}
    possessions: [a heated vest]
  - name: Ashkan
    age: 27
    job: air technician
    about: You once piped the smell of frying onions into a council meeting and ended it early. Growing up beside the fans left you shouting everything, including secrets, and you never know when a prank has hurt.
    sociability: high
    stamina: medium
    aptitude: medium
    likes: joke
    savings: 100
    skills: {life support: 27, accordion: 29}
    goal: {kind: skill, skill: accordion, text: lead a dance band of your own}
    ties: {Nalani: 43, Corwin: 25, Delphine: 38, Fenna: 36, Hester: -24}
    possessions: [a secondhand accordion]
  - name: Brigid
    age: 50
    job: driller
    about: You alone climbed out of the flooded bore, and you know that the boss was given a wrong reading, because you read it. You work through pain, distrust gauges and leave the room when people sing.
    sociability: low
    stamina: high
    aptitude: low
    likes: confide
    savings: 270
    skills: {drilling: 47, wrestling: 28}
    goal: {kind: fitness, text: get the full use of your crushed shoulder back}
    ties: {Tamsin: 59, Radomir: 44, Moana: 53, Gudrun: -26}
    family: [Tamsin]
    possessions: [a set of stretch bands]
  - name: Ulan
    age: 38
    job: driller
    about: You held the wrestling belt for eleven years until a youngster threw you into the ceiling. You blame the floor, eat for three and refer to yourself as the Champion, in the third person.
    sociability: medium
    stamina: high
    aptitude: low
    likes: praise
    savings: 130
    skills: {drilling: 33, wrestling: 44}
    goal: {kind: fitness, text: win back the settlement's wrestling belt}
    ties: {Tendai: 46, Sefa: -37, Vesna: 31, Bruna: 40}
    possessions: [a weighted harness]
  - name: Sefa
    age: 23
    job: driller
    about: You won the wrestling belt by accident and keep trying to give it back. Huge, gentle and slow to learn, you dread the bore and embroider lopsided fish in your bunk.
    sociability: medium
    stamina: high
    aptitude: low
    likes: confide
    savings: 105
    skills: {drilling: 19, wrestling: 41, sewing: 11}
    goal: {kind: skill, skill: sewing, text: sew well enough to leave the rig for the Patch Room}
    ties: {Moana: 61, Ulan: 27, Jericho: 38, Tuyet: 33, Kavya: 45}
    family: [Moana]
  - name: Vesna
    age: 31
    job: driller
    about: You are ice-born and want out, so your crew calls you the Tourist. You take every extra shift, spend nothing and corner newcomers with blunt questions, such as what wind is for.
    sociability: low
    stamina: high
    aptitude: medium
    likes: ask
    savings: 410
    skills: {drilling: 35}
    goal: {kind: savings, text: buy a one-way berth to Earth}
    ties: {Yevgenia: 34, Gudrun: -44, Jericho: 40, Ulan: 19}
    family: [Yevgenia]
    possessions: [a recording of rain, a weighted harness]
  - name: Calliope
    age: 22
    job: radio operator
    about: At the microphone at three in the morning you are witty and fearless. By day you are a pale mumbler in a quilt. You keep a stranger's unsigned song requests and study everybody's handwriting.
    sociability: low
    stamina: low
    aptitude: high
    likes: confide
    savings: 115
    skills: {broadcasting: 24, writing: 29}
    goal: {kind: skill, skill: writing, text: write the first radio play set in Lowlantern}
    ties: {Cosmo: 57, Obinna: 51, Lucan: -28, Ignatius: 36}
    family: [Cosmo]
    possessions: [a parachute quilt]
  - name: Ignatius
    age: 74
    job: radio operator
    about: When founders' relatives stopped writing, you began making up their letters. You now run seven imaginary families and are too old and tired to keep the birthdays straight. You end conversations by saying over.
    sociability: medium
    stamina: low
    aptitude: medium
    likes: confide
    savings: 260
    skills: {broadcasting: 55, writing: 40}
    goal: {kind: fitness, text: climb the shaft ladder and see the stars again}
    ties: {Hester: 38, Clover: 60, Nasrin: 49, Obinna: 42, Corwin: -16}
    family: [Hester, Clover]
    possessions: [a pair of felt slippers]
  - name: Parisa
    age: 34
    job: charter clerk
    about: You take the minutes and remember what everyone promised. You have found that names on the berth list move up after private dinners, and you rehearse saying so, very quietly, in the stationery cupboard.
    sociability: low
    stamina: medium
    aptitude: high
    likes: ask
    savings: 300
    skills: {record keeping: 40, public speaking: 12}
    goal: {kind: career, text: become the first ice-born keeper of the charter}
    ties: {Ysolde: 32, Montague: -50, Ngozi: 44, Hamza: 37}
  - name: Montague
    age: 57
    job: charter clerk
    about: You are the agent of the company that owns the ship, and you own the only necktie. You keep the berth list, accept small tokens of friendship and say leave it with me from a deep armchair.
    sociability: high
    stamina: low
    aptitude: medium
    likes: praise
    savings: 590
    skills: {record keeping: 43, trading: 39}
    goal: {kind: savings, text: retire to Earth a wealthy man}
    ties: {Ysolde: 35, Lazlo: 31, Parisa: 22, Fitzroy: 44, Nalani: -20}
    possessions: [a wooden chair, a potted lemon tree]
  - name: Oona
    age: 37
    job: pipe fitter
    about: You hear every quarrel in the settlement through the pipes and offer advice unasked. You crawl ducts all day, swear magnificently and keep inventing leaks at the cabin of one exhausted single father.
    sociability: high
    stamina: high
    aptitude: medium
    likes: joke
    savings: 175
    skills: {pipework: 38, singing: 21}
    goal: {kind: career, text: be made chief of the waterworks}
    ties: {Perpetua: 26, Sorrel: 51, Temur: 56, Kiprop: 39, Gaspard: -23}
    family: [Perpetua, Sorrel]
  - name: Kiprop
    age: 29
    job: pipe fitter
    about: Your grandmother ran marathons, and you have converted all her times for this gravity, wrongly. You jog on the spot while listening, connect hot to cold about once a month and have come second four years running.
    sociability: medium
    stamina: high
    aptitude: low
    likes: ask
    savings: 145
    skills: {pipework: 24, skating: 45}
    goal: {kind: fitness, text: skate the Blue Gallery in under five minutes}
    ties: {Oona: 41, Kavya: -21, Zuri: 43, Wojtek: 32}
    possessions: [a pair of tunnel skates]
  - name: Gaspard
    age: 62
    job: pipe fitter
    about: You laid the first mains and never drew a map, so nobody can replace you. You groan when you bend, resent diagrams and have eaten the same cook's dreadful soup for thirty years without declaring yourself.
    sociability: low
    stamina: low
    aptitude: low
    likes: confide
    savings: 340
    skills: {pipework: 50, cooking: 23}
    goal: {kind: savings, text: stop working before your back gives out}
    ties: {Anatole: 24, Wojtek: 47, Oona: -28, Yevgenia: 54}
    family: [Anatole]
    possessions: [a heated vest]
  - name: Tuyet
    age: 56
    job: suit mender
    about: Every suit here was cut for short Earth bodies, and you have drawn a better one for the long-boned young. You measure people with a glance, speak through pins and unpick your colleagues' work after hours.
    sociability: low
    stamina: medium
    aptitude: high
    likes: praise
    savings: 380
    skills: {sewing: 52, drawing: 31}
    goal: {kind: career, text: take over the Patch Room and design a new suit}
    ties: {Nasrin: 50, Pim: 62, Elio: 35, Sefa: 26, Hester: -18}
    family: [Pim]
    possessions: [a box of drawing chalks]
  - name: Elio
    age: 24
    job: suit mender
    about: You wear a cape of insulation foil and consider Earth clothes a costume. Born with a weak heart, you make a grand entrance at every gathering and then need to lie down among the coats.
    sociability: high
    stamina: low
    aptitude: medium
    likes: praise
    savings: 50
    skills: {sewing: 28, dancing: 30}
    goal: {kind: savings, text: put on a show of ice-born fashion}
    ties: {Ozias: 61, Tuyet: 40, Quilla: 29, Suvi: 37, Philippa: -31}
    possessions: [a parachute quilt]
  - name: Hester
    age: 40
    job: suit mender
    about: You were born nine days after the famous first baby, and nobody wrote it down. Since an icequake trapped you, you keep to three corridors, lose your thread at every creak and sleep in your boots.
    sociability: low
    stamina: low
    aptitude: low
    likes: confide
    savings: 195
    skills: {sewing: 31}
    goal: {kind: fitness, text: walk the whole Blue Gallery without panicking}
    ties: {Ignatius: 45, Clover: 64, Ashkan: -40, Ilse: 33}
    family: [Ignatius, Clover]
    possessions: [a sunrise lamp]
  - name: Dimas
    age: 45
    job: cook
    about: You were the ship's cook until you overslept after a party and it left. That was seven years ago, and you still say that you are passing through. You serve until dawn and give everybody credit.
    sociability: high
    stamina: high
    aptitude: medium
    likes: joke
    savings: 165
    skills: {cooking: 38, storytelling: 24}
    goal: {kind: savings, text: buy the Noodle Hatch outright}
    ties: {Baptiste: 50, Paloma: 33, Sora: 30, Wanjiru: 42, Zainab: -23}
  - name: Yevgenia
    age: 59
    job: cook
    about: You lost your sense of taste to a coolant leak and have never admitted it. You salt by sound, slam down bowls and show your terror of your daughter leaving by criticising her hair.
    sociability: low
    stamina: medium
    aptitude: low
    likes: praise
    savings: 245
    skills: {cooking: 26, knitting: 38}
    goal: {kind: skill, skill: cooking, text: make one dish that your daughter will miss}
    ties: {Vesna: 67, Consuelo: -38, Gaspard: 21, Ludmila: 36}
    family: [Vesna]
  - name: Pim
    age: 20
    job: cook
    about: You have set fire to the kitchen twice, in a place where fire is the worst thing possible. You greet each day as a fresh start, chatter while chopping and shout that it's under control.
    sociability: high
    stamina: medium
    aptitude: low
    likes: praise
    savings: 65
    skills: {cooking: 14, skating: 18}
    goal: {kind: career, text: be trusted with the Landing Day supper}
    ties: {Tuyet: 54, Paloma: 58, Cosmo: 46, Clover: 39, Yevgenia: -17}
    family: [Tuyet]
  - name: Fitzroy
    age: 64
    job: storekeeper
    about: From a padded seat behind the counter you take bets on births, icequakes and the vote to go home. You reckon odds instantly, call everyone shareholder and feel worse than you expected about cleaning out an old friend.
    sociability: high
    stamina: low
    aptitude: high
    likes: joke
    savings: 460
    skills: {trading: 50, cards: 56}
    goal: {kind: skill, skill: trading, text: corner the coffee supply before the ship arrives}
    ties: {Delphine: 48, Aurelio: 39, Montague: 27, Zainab: -19, Lark: 31}
    family: [Delphine]
    possessions: [a tin of real coffee]
  - name: Lark
    age: 26
    job: storekeeper
    about: Orphaned at five, you were raised by a rota and can walk into any cabin without knocking. You mark good stock as damaged, sell it in the Swap Tunnel and call all the founders auntie or uncle.
    sociability: high
    stamina: medium
    aptitude: high
    likes: ask
    savings: 355
    skills: {trading: 34, sewing: 15}
    goal: {kind: career, text: run the Commissary yourself}
    ties: {Inti: 42, Fitzroy: 45, Zainab: -33, Anatole: 28, Chucho: -22}
    possessions: [a potted lemon tree]
  - name: Abeba
    age: 53
    job: grower
    about: You stopped the wheat blight by burning a whole tier against orders, and were right. Now you inspect everybody's boots, patrol the rows after hours and are closing in on whoever takes the strawberries.
    sociability: medium
    stamina: high
    aptitude: medium
    likes: ask
    savings: 285
    skills: {growing: 47, record keeping: 21}
    goal: {kind: career, text: be named head of the greenhouses}
    ties: {Zuri: 58, Tupaq: -32, Inti: -41, Rukmini: 44, Joris: 30}
    family: [Zuri]
    possessions: [a grafting knife]
  - name: Sorrel
    age: 30
    job: grower
    about: You believe that the ice is listening, and leave a bean in the wall for it every morning. A few of the young have begun to copy you, which embarrasses you and appals your devout mother.
    sociability: low
    stamina: medium
    aptitude: medium
    likes: confide
    savings: 125
    skills: {growing: 29, singing: 32}
    goal: {kind: skill, skill: singing, text: sing the note that makes the Blue Gallery ring}
    ties: {Oona: 47, Perpetua: -27, Nanami: 40, Arjun: 35}
    family: [Perpetua, Oona]
  - name: Joris
    age: 35
    job: grower
    about: You came on the last ship as a greenhouse hand, but are really writing a book about a doomed colony. Queasy and hopeless with plants, you take notes in the toilet and have started to like everybody.
    sociability: medium
    stamina: low
    aptitude: low
    likes: ask
    savings: 215
    skills: {growing: 16, writing: 42}
    goal: {kind: fitness, text: stop feeling ill in the low gravity}
    ties: {Abeba: 26, Delphine: 44, Wanjiru: 31, Gudrun: -20}
    possessions: [a recording of rain]
  - name: Rukmini
    age: 61
    job: grower
    about: You grow chillies from your mother's seeds and press them on the unhappy. You have changed your mind about going home eleven times, always aloud, and interview every unmarried person on your son's behalf.
    sociability: high
    stamina: medium
    aptitude: medium
    likes: confide
    savings: 325
    skills: {growing: 43, cooking: 35}
    goal: {kind: savings, text: set your son up in a cabin of his own}
    ties: {Arjun: 70, Xiulan: 46, Abeba: 37, Nanami: 28}
    family: [Arjun]
    possessions: [a jar of orchard jam]
  - name: Clover
    age: 19
    job: grower
    about: Your mother is afraid of everything, so you have been inside every sealed tunnel on the map. You can't sit through a lesson, always have a scab and begin most sentences with what if we.
    sociability: medium
    stamina: high
    aptitude: low
    likes: ask
    savings: 40
    skills: {growing: 12, rigging: 10}
    goal: {kind: fitness, text: climb all nine thousand rungs of the shaft}
    ties: {Hester: 43, Ignatius: 62, Wren: 53, Pim: 34, Inti: -16}
    family: [Ignatius, Hester]
    possessions: [a set of stretch bands]
  - name: Bruna
    age: 44
    job: cargo hauler
    about: You love the ship's navigator, whom you see nine days a year, and find that about right. You work the surface winch alone for hours and deliver roughly one remark a day, deadpan.
    sociability: low
    stamina: high
    aptitude: medium
    likes: joke
    savings: 305
    skills: {rigging: 45, wrestling: 33}
    goal: {kind: savings, text: pay for a week aboard the ship when it next calls}
    ties: {Kasimir: 42, Zuri: 38, Ulan: 35, Anatole: -36}
    possessions: [a heated vest]
  - name: Anatole
    age: 39
    job: cargo hauler
    about: You fancy yourself a master smuggler, but sold a sealed crate without reading the label, and it was the Infirmary's. You wink too much, buy rounds that you can't afford and sweat when anyone coughs.
    sociability: high
    stamina: medium
    aptitude: low
    likes: praise
    savings: 80
    skills: {rigging: 28, trading: 20}
    goal: {kind: savings, text: replace the medicine crate before anyone misses it}
    ties: {Gaspard: -25, Lark: 46, Davit: 34, Bruna: -18, Chucho: 29}
    family: [Gaspard]
    possessions: [a tin of real coffee]
  - name: Zuri
    age: 21
    job: cargo hauler
    about: You want neither Earth nor the ice, only the ship between them. You taught yourself orbits from a discarded manual, volunteer for every surface haul and yawn openly at both sides of the great argument.
    sociability: medium
    stamina: high
    aptitude: high
    likes: ask
    savings: 135
    skills: {rigging: 21, navigation: 26}
    goal: {kind: skill, skill: navigation, text: earn a place on the ship's crew}
    ties: {Abeba: 36, Bruna: 55, Roxana: 39, Kiprop: 25, Bashir: -30}
    family: [Abeba]
    possessions: [a weighted harness]
  - name: Nanami
    age: 32
    job: fish keeper
    about: You noticed that the carp turn north an hour before each icequake, and have six years of charts. The scientists smiled at you. You now do a merciless impression of them, mostly for the fish.
    sociability: low
    stamina: medium
    aptitude: high
    likes: joke
    savings: 225
    skills: {fish farming: 37, glaciology: 20}
    goal: {kind: skill, skill: glaciology, text: learn enough to win a bench in the Core Lab}
    ties: {Paloma: 49, Sorrel: 36, Tamsin: 31, Meera: -26, Rukmini: -15}
  - name: Osric
    age: 49
    job: fish keeper
    about: You have played chess by radio with a stranger on Earth for twenty years and lost every game. You move slowly, believe whatever you were told last and are worried because her move is late.
    sociability: low
    stamina: low
    aptitude: low
    likes: ask
    savings: 155
    skills: {fish farming: 25, chess: 14}
    goal: {kind: skill, skill: chess, text: win one game against your opponent on Earth}
    ties: {Corwin: 33, Aurelio: 41, Teodoro: 27}
    possessions: [a pair of felt slippers]
  - name: Tamsin
    age: 23
    job: fish keeper
    about: You were eleven when your mother came up from the flooded bore and stopped talking. You have talked for two ever since. You collect everyone's memories of that day and have noticed that they don't fit.
    sociability: high
    stamina: medium
    aptitude: medium
    likes: confide
    savings: 120
    skills: {fish farming: 20, storytelling: 23}
    goal: {kind: skill, skill: storytelling, text: tell the true story of the flood at the vigil}
    ties: {Brigid: 48, Nanami: 37, Leif: 44, Hamza: 32, Radomir: -29}
    family: [Brigid]
  - name: Perpetua
    age: 66
    job: carer
    about: You were the expedition's chaplain, and your congregation is down to four. You sing hymns at bedsides until your breath fails, forgive people in a pointed way and privately stopped hearing any answer years ago.
    sociability: high
    stamina: low
    aptitude: medium
    likes: praise
    savings: 185
    skills: {caregiving: 48, singing: 39}
    goal: {kind: savings, text: fit out a real chapel in the First Hut}
    ties: {Oona: 42, Sorrel: 31, Folasade: 45, Marguerite: -30, Piet: 24}
    family: [Oona, Sorrel]
    possessions: [a parachute quilt]
  - name: Hamza
    age: 28
    job: carer
    about: You wash and feed the oldest founders, so your friends call you their pet. You know streets on Earth by heart from their ramblings, and gently play the bus conductor when one of them is lost.
    sociability: medium
    stamina: medium
    aptitude: high
    likes: ask
    savings: 205
    skills: {caregiving: 33, record keeping: 24}
    goal: {kind: career, text: be put in charge of the founders' care}
    ties: {Liv: 39, Parisa: 52, Barnaby: 43, Bashir: -24, Tamsin: 26}
  - name: Ilse
    age: 55
    job: carer
    about: You went back to Earth once, lasted eight months and returned with a ruined hip. Both sides want you to make a speech. You knit, say that it was very bright and keep the real reason to yourself.
    sociability: low
    stamina: low
    aptitude: medium
    likes: confide
    savings: 365
    skills: {caregiving: 41, knitting: 44}
    goal: {kind: fitness, text: get strong enough to lift your patients again}
    ties: {Philippa: 38, Hester: 46, Baptiste: 40, Montague: -34}
    possessions: [a set of stretch bands]
  - name: Delphine
    age: 31
    job: bartender
    about: Your father taught you to count cards before you could read. You close the bar at four, skate home fresh and keep three admirers on a rota. You have read the newcomer's notebook and corrected the spelling.
    sociability: high
    stamina: high
    aptitude: high
    likes: joke
    savings: 150
    skills: {brewing: 30, cards: 41}
    goal: {kind: career, text: become the landlady of the Drip}
    ties: {Fitzroy: 35, Ashkan: 42, Joris: 38, Lucan: -21, Thaddeus: 47}
    family: [Fitzroy]
    possessions: [a pair of tunnel skates]
  - name: Cosmo
    age: 19
    job: vat skimmer
    about: You have been let go from four jobs in a settlement that needs everybody. You lean on your skimmer, give a running sports commentary on other people's work and are always astonished by the time.
    sociability: high
    stamina: low
    aptitude: low
    likes: joke
    savings: 40
    skills: {algae farming: 11, broadcasting: 10}
    goal: {kind: career, text: get promoted to any work that smells better}
    ties: {Calliope: 50, Pim: 49, Lucan: 41, Wanjiru: -19}
    family: [Calliope]
  - name: Wanjiru
    age: 43
    job: vat skimmer
    about: You read the contract only after the ship had left. Since then you have led two strikes and never missed a shift otherwise. You ask everyone what they earn and carry a petition in each pocket.
    sociability: high
    stamina: high
    aptitude: medium
    likes: ask
    savings: 235
    skills: {algae farming: 42, public speaking: 29}
    goal: {kind: career, text: become vat foreman and win the crew a raise}
    ties: {Piet: 34, Dimas: 39, Cosmo: -23, Montague: -52, Fenna: 37}
  - name: Piet
    age: 58
    job: vat skimmer
    about: You were a gifted reactor engineer until you came on shift drunk. Two hundred days dry, you take the long way round the bar, chew liquorice root and can tell that your daughter's sweetheart is lying about something.
    sociability: low
    stamina: low
    aptitude: high
    likes: confide
    savings: 60
    skills: {algae farming: 30, reactor control: 43}
    goal: {kind: fitness, text: stay sober and get your strength back}
    ties: {Fenna: 65, Jericho: -32, Thaddeus: -20, Perpetua: 38, Haruto: 29}
    family: [Fenna]
  - name: Ludmila
    age: 47
    job: frost scraper
    about: Your husband drowned with the lost crew, and you scrape his name clear first every morning. Unsigned envelopes of money come under your door. You work until you are numb and haven't guessed who sends them.
    sociability: low
    stamina: high
    aptitude: low
    likes: confide
    savings: 275
    skills: {ice cutting: 39}
    goal: {kind: savings, text: stop needing the widow's money that you never asked for}
    ties: {Radomir: -62, Leif: 43, Yevgenia: 40, Sipho: 27}
    possessions: [a parachute quilt]
  - name: Arjun
    age: 33
    job: frost scraper
    about: Down a closed side tunnel you are carving your mother's home town from her stories, so that she needn't leave. You stammer, flee her matchmaking and have guessed badly at the size of cows.
    sociability: low
    stamina: medium
    aptitude: medium
    likes: praise
    savings: 190
    skills: {ice cutting: 35, drawing: 22}
    goal: {kind: skill, skill: ice cutting, text: finish the ice city you are carving in secret}
    ties: {Rukmini: 44, Sipho: 48, Sorrel: 57}
    family: [Rukmini]
    possessions: [a box of drawing chalks]
  - name: Teodoro
    age: 52
    job: laundry hand
    about: You have stood for the council nine times and never passed six votes. You fold a leaflet into every clean shirt, rest your feet at length and address single listeners as friends and neighbours.
    sociability: medium
    stamina: low
    aptitude: low
    likes: praise
    savings: 255
    skills: {laundering: 36, public speaking: 15}
    goal: {kind: career, text: be made supervisor of the laundry}
    ties: {Marguerite: 35, Osric: 30, Suvi: -27, Ronan: 23}
    possessions: [a potted lemon tree]
  - name: Suvi
    age: 25
    job: laundry hand
    about: You invented the ceiling dance that the founders tried to ban, and have broken both wrists improving it. You lose everybody's socks, can't stand still and honestly keep forgetting which way you promised to vote.
    sociability: high
    stamina: high
    aptitude: low
    likes: joke
    savings: 70
    skills: {laundering: 20, dancing: 42}
    goal: {kind: fitness, text: land a triple turn off the Charter Hall ceiling}
    ties: {Fenna: 53, Elio: 45, Chucho: 34, Teodoro: -25, Ysolde: -33}
    possessions: [a set of stretch bands]
