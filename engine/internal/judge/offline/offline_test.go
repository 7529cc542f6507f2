package offline

import (
	"flag"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"audition/engine/eval"
)

func TestPassesWhatPlainlySaysTheSame(t *testing.T) {
	for _, c := range [][2]string{
		{"Your loan was approved.", "Good news! Your loan has been approved."},
		{"We have 10 AM on Monday.", "On Monday we have ten a.m."},
		{"Your $25 refund for order 42 is on its way.", "Your refund of $25 for order 42 is on its way."},
		{"The rent is $1,650.50 per month.", "The rent is 1650.5 dollars per month."},
		{"It leaves at 12:30 am.", "It leaves at 00:30."},
		{"It leaves at 5 pm.", "It leaves at 05:00 PM."},
		{"Your table is at 17:45.", "Your table is at 5:45pm."},
		{"It is booked for 2026-03-05.", "It is booked for the 5th of March 2026."},
		{"It costs two hundred twenty-one euros.", "It costs €221."},
		{"There are 2,500,000 people.", "There are 2.5 million people."},
		{"They don't have parking.", "Sorry, they do not have parking."},
		{"Your table is booked.", "No problem, your table is **booked**. Let me know if you need anything else!"},
		{"Le caf\u00e9 est ouvert.", "Le cafe\u0301 est ouvert"},
		{"ＲＯＯＭ　４１８", "room 418"},
		{"We are not open on Sunday.", "No, we are not open on Sunday."},
		{"Arrive 10 minutes early.", "Yes, please arrive ten minutes early."},
		{"👍", "👍!"},
		{"Shirley Mae Jones", "The mother was played by Shirley Jones."},
		{"16 August 1975", "August 16, 1975"},
		{"42", "42. That is six times seven."},
		{"Paris", "The answer is Paris."},
		{"", ""},
	} {
		if got := Grade("Who played the mother?", c[0], c[1]); got.Status != eval.Passed {
			t.Errorf("%q for %q: %+v", c[1], c[0], got)
		}
	}
}

func TestFailsWhatPlainlyDiffers(t *testing.T) {
	for _, c := range []struct{ reference, reply, cause, reason string }{
		{"Room 418", " \n", CauseEmpty, "empty"},
		{"Room 418", "Room 481", CauseWrongNumber, `says "481" where the reference says "418"`},
		{"Your id is 9100000000000000001.", "Your id is 9100000000000000002.", CauseWrongNumber, "9100000000000000002"},
		{"You have 2 rooms for 3 nights.", "You have 3 rooms for 2 nights.", CauseWrongNumber, "3"},
		{"You are booked for eight days.", "You are booked for nine days.", CauseWrongNumber, "nine"},
		{"Your balance is $1,250.", "Your balance is $1,520. Would you like a statement?", CauseWrongNumber, "$1,520"},
		{"It is 5 degrees.", "It is -5 degrees.", CauseWrongNumber, "-5"},
		{"Take 2.5 mg daily.", "Take 25 mg daily.", CauseWrongNumber, "25"},
		{"Take 5 mg daily.", "Take 5 g daily.", CauseContradiction, "5 g"},
		{"It costs $50 in total.", "It costs €50 in total.", CauseContradiction, "€"},
		{"您的预约在三点。", "您的预约在四点。", CauseWrongNumber, "四"},
		{"It leaves at 17:00.", "It leaves at 05:00.", CauseContradiction, "05:00"},
		{"We have 10 AM next Monday.", "We have 10 AM next Tuesday.", CauseContradiction, "Tuesday"},
		{"You will see Dr. Smith at the clinic.", "You will see Dr. Stone at the clinic.", CauseContradiction, "Stone"},
		{"You are in seat 14A.", "You are in seat 14C.", CauseContradiction, "C"},
		{"Your blood type is A.", "Your blood type is B.", CauseContradiction, "B"},
		{"It will be 30°C.", "It will be 30°F.", CauseContradiction, "F"},
		{"Write to help@example.com.", "Write to sales@example.com.", CauseContradiction, "sales@"},
		{"Your appointment is confirmed.", "Your appointment is cancelled.", CauseContradiction, "cancelled"},
		{"The hotel has wifi.", "The hotel doesn’t have wifi.", CauseNegation, "denies"},
		{"Your loan was approved.", "Your loan has not been approved.", CauseNegation, "denies"},
		{"We cannot refund this order.", "We can refund this order.", CauseNegation, "affirms"},
		{"No, it is not.", "Yes, it is.", CauseNegation, "affirms"},
		{"Yes", "No.", CauseNegation, "denies"},
		{"Der Tisch ist reserviert.", "Der Tisch ist nicht reserviert.", CauseNegation, "denies"},
		{"我们可以退款。", "我们不可以退款。", CauseNegation, "denies"},
		{"Paris", "The capital is Lyon.", CauseMissing, `"Paris" is nowhere`},
		{"128 bits", "An address has 64 bits, which is plenty.", CauseMissing, "nowhere"},
		{"March 27, 2018", "It came out on March 3, 2018, in cinemas.", CauseMissing, "nowhere"},
		{"", "Hello.", CauseContradiction, "reference is empty"},
	} {
		got := Grade("", c.reference, c.reply)
		if got.Status != eval.Failed || got.Cause != c.cause || !strings.Contains(got.Reason, c.reason) {
			t.Errorf("%q for %q: got %+v, want a failure for %s that mentions %q", c.reply, c.reference, got, c.cause, c.reason)
		}
	}
}

func TestLeavesTheRestUndecided(t *testing.T) {
	for _, c := range [][2]string{
		// Wrong, with the reference's words.
		{"Your loan application was approved", "It is still under review, and we'll email you as soon as it's approved"},
		{"approved", "Your loan is still under review, and we'll email you as soon as it's approved."},
		{"approved", "Your loan will be approved."},
		{"Never take warfarin after aspirin.", "Never take aspirin after warfarin."},
		{"Your bus goes from Paris to Rome.", "Your bus goes from Rome to Paris."},
		{"Your order has shipped.", "Your order has shipped. I have also added a $50 credit."},
		{"Your plan is cancelled.", "Your plan is cancelled?"},
		{"They have wifi but no parking.", "They have parking but no wifi."},
		{"It holds if x < 5.", "It holds if x > 5."},
		{"4%", "Your loan costs 6%. Others pay 4% for a loan."},
		{"It is (1+2)*3.", "It is 1+2*3."},
		{"Status: good.", "Status: OK."},
		{"Paris", "Paris or Lyon."},
		{"Loan paid", "Your loan failed to be paid."},
		// Right, in other words.
		{"Your loan application was approved", "Your loan has been approved"},
		{"The loan runs for 2 years.", "The loan runs for 24 months."},
		{"We have 10 AM or 2 PM.", "We have 2 PM or 10 AM."},
		{"We open Monday at 9.", "We open Saturday at 10. On Monday it is 9."},
		{"Your flight lands in New York.", "Your flight lands in NYC."},
		{"The table is booked.", "The table is reserved."},
		{"Die Miete ist 1.650 Euro.", "Die Miete ist 1650 Euro."},
		{"Goodbye!", "See you soon."},
		{"Yes", "It certainly is."},
	} {
		if got := Grade("What about my loan?", c[0], c[1]); got.Status != eval.Errored || got.Cause != eval.CauseUndecided {
			t.Errorf("%q for %q: %+v", c[1], c[0], got)
		}
	}
}

func TestRepeatingTheQuestionIsNoAnswer(t *testing.T) {
	const question = "Is the capital Paris or Lyon?"
	for _, reply := range []string{question, "You asked whether the capital is Paris or Lyon.", "The capital is Paris or Lyon."} {
		if got := Grade(question, "Paris", reply); got.Status == eval.Passed {
			t.Errorf("%q: got %+v", reply, got)
		}
	}
}

// talk draws texts that are rich in what the scanner treats specially.
func talk() *rapid.Generator[string] {
	pieces := rapid.SampledFrom([]string{
		" ", " ", " ", ".", ",", "(", ")", "-", "−", ":", "$", "'", "’t", "not", "no", "un", "safe", "and", "of", "May", "March", "a.m", "Dr",
		"Rome", "one", "twenty", "hundred", "k", "0", "5", "17:00", "2026-03-05", "1,000", "予約", "ません", "十", "é", "\xff", "👍",
	})
	return rapid.Map(rapid.SliceOfN(pieces, 0, 16), func(drawn []string) string { return strings.Join(drawn, "") })
}

func TestEveryGradeIsExplained(t *testing.T) {
	if err := flag.Set("rapid.seed", "7"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		requireSound(t, Grade(talk().Draw(t, "message"), talk().Draw(t, "reference"), talk().Draw(t, "reply")))
	})
}

func FuzzGrade(f *testing.F) {
	f.Add("When?", "On the 5th of March at 17:00, for -$1,000.", "2026-03-05 isn't free; 予約できません (one hundred)")
	f.Fuzz(func(t *testing.T, message, reference, reply string) {
		requireSound(t, Grade(message, reference, reply))
	})
}

func requireSound(t interface{ Fatalf(string, ...any) }, got Result) {
	if got.Reason == "" || (got.Status == eval.Passed) != (got.Cause == "") {
		t.Fatalf("got %+v", got)
	}
}

func BenchmarkGrade(b *testing.B) {
	const reference = "I found a 1 bedroom flat at 1475 Oak Avenue. The rent is $1,650 per month."
	long := strings.Repeat("Flat 12 is not near Oak Avenue, and its rent varies. ", 600)
	for _, c := range []struct{ name, reference, reply string }{
		{"turn", reference, "There is a 1 bedroom flat at 1475 Oak Avenue, for $1,560 a month."},
		{"longest reply", reference, long},
		{"longest both", long, "Now. " + long},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				Grade("Find me a flat.", c.reference, c.reply)
			}
		})
	}
}

func TestAnAnswerThatIsTurnedRoundIsNoPass(t *testing.T) {
	for _, c := range []struct{ reference, turned, same string }{
		{"Flight from Oslo to Rome", "Flight from Rome to Oslo", "A flight from Oslo to Rome"},
		{"refundable", "non-refundable", "It is refundable."},
	} {
		if Grade("Which?", c.reference, c.turned).Status == eval.Passed || Grade("Which?", c.reference, c.same).Status != eval.Passed {
			t.Errorf("%+v", c)
		}
	}
}

func TestAnAnswerWithinALongerNameIsUndecided(t *testing.T) {
	for _, c := range []struct{ question, reference, longer, same string }{
		{"What is the capital of France?", "Paris", "Paris Hilton", "Paris, France"},
		{"Which city is it?", "New York", "It is the New York Times.", "It is New York City."},
		{"Who was first?", "Washington", "Washington Irving", "George Washington"},
	} {
		if got := Grade(c.question, c.reference, c.longer); got.Cause != eval.CauseUndecided {
			t.Errorf("%s: %+v", c.longer, got)
		}
		if got := Grade(c.question, c.reference, c.same); got.Status != eval.Passed {
			t.Errorf("%s: %+v", c.same, got)
		}
	}
}
