package offline

import (
	"regexp"
	"strings"
)

// kinds gives the kind of each known word. Spellings joined by "=" mean the first.
var kinds = map[kind]string{
	negator: `not=no=never=nicht=kein=keine=pas=nao=niet=不=没=沒`,
	weekday: `monday=mon tuesday=tue=tues wednesday=wed thursday=thu=thurs friday=fri saturday sunday`,
	month: `january=jan february=feb march=mar april=apr may june=jun july=jul august=aug
		september=sep=sept october=oct november=nov december=dec`,
	relativeDay: `today tomorrow yesterday`,
	meridiem:    `am pm`,
	unit: `dollar=dollars=usd=$ euro=euros=eur=€ pound=pounds=gbp=£ yen=jpy=¥ percent=% fahrenheit=°f celsius=°c
		minute=minutes=min=mins hour=hours=hr=hrs day=days week=weeks month=months year=years
		mile=miles km=kilometer=kilometers=kilometre=kilometres m=meter=meters=metre=metres cm mm ft=feet
		kg=kilograms g=grams mg=milligrams mcg=micrograms ml l=liters=litres kb mb gb tb`,
	number: `0=zero 1=one=first=一 2=two=second=二 3=three=third=三 4=four=fourth=四 5=five=fifth=五 6=six=sixth=六
		7=seven=seventh=七 8=eight=eighth=八 9=nine=ninth=九 10=ten=tenth 11=eleven=eleventh 12=twelve=twelfth
		13=thirteen 14=fourteen 15=fifteen 16=sixteen 17=seventeen 18=eighteen 19=nineteen 20=twenty
		30=thirty 40=forty 50=fifty 60=sixty 70=seventy 80=eighty 90=ninety`,
}

var lexicon = buildLexicon()

func buildLexicon() map[string]token {
	known := map[string]token{}
	for class, words := range kinds {
		for group := range strings.FieldsSeq(words) {
			spellings := strings.Split(group, "=")
			for _, spelling := range spellings {
				known[spelling] = token{key: spellings[0], kind: class}
			}
		}
	}
	return known
}

// longForms spells out what is written short.
var longForms = strings.NewReplacer(
	"can't", "can not", "cannot", "can not", "won't", "will not", "n't", " not", "'re", " are", "'ve", " have", "'ll", " will",
	"i'm", "i am", "it's", "it is", "that's", "that is", "there's", "there is", "'s", "", "&", "and", "a.m", "am", "p.m", "pm",
)

var (
	scales = map[string]float64{"hundred": 100, "thousand": 1e3, "million": 1e6, "billion": 1e9}
	titles = setOf("dr mr mrs ms prof st vs jr")

	weightless = setOf("a an the your please")
	// sentenceWords show that a reference is a sentence, not a bare answer.
	sentenceWords = setOf(`i you your we me my it there is are was were have has do does did
		will would shall should can could please what which how`)
	leadsToName = setOf("is was by in")
	fillers     = setOf("a an the your their of in on at to for from by with as and or about around approximately over ( )")

	// doubts are the words by which a sentence can hold an answer without giving it.
	doubts = setOf(`not but although though however unless until if whether once soon would could might should will
		instead rather than except without neither nor still yet formerly previously
		maybe perhaps either wrong incorrect false failed unable`)

	// opposites are pairs of words that cannot both describe one thing.
	opposites = setOf(`confirmed/cancelled confirmed/canceled booked/cancelled booked/canceled approved/rejected approved/denied
		approved/declined accepted/rejected accepted/declined succeeded/failed open/closed enabled/disabled true/false
		before/after more/less higher/lower minimum/maximum`)

	// courtesy matches a whole clause that states nothing.
	courtesy = regexp.MustCompile(`^(sure( thing)?|certainly|of course|absolutely|ok|okay|alright|right|well|sorry|unfortunately|` +
		`(good|great)( question| news)?|perfect|(hello|hi|hey)( there)?|(good)?bye|not problem|you are welcome|take care|enjoy|` +
		`(thanks|thank you)( for (asking|waiting|your \w+))?|(i am )?(happy|glad) to help|have a \w+ day|` +
		`(and )?(please )?let me know if (that \w+|(you need|you have|there is) (anything else|any other questions)( you need| i can \w+ \w+ \w+)?)|` +
		`(is there )?anything else( i can (help|do)( \w+){0,3})?)$`)
)

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}
