package metric

import (
	"encoding/json"
	"strings"
	"testing"

	"audition/engine/eval"
)

const (
	pass  = eval.Passed
	fail  = eval.Failed
	doubt = eval.Errored
)

type n = json.Number

type comparison struct {
	expected, actual any
	want             eval.Status
}

func ruleFor(t testing.TB, m eval.FieldMetric) Rule {
	t.Helper()
	rule, err := NewRule(m)
	if err != nil {
		t.Fatal(err)
	}
	return rule
}

func expect(t *testing.T, compare func(actual, expected any, embed Embedder) Match, comparisons []comparison) {
	t.Helper()
	for _, c := range comparisons {
		match := compare(c.actual, c.expected, nil)
		if match.Status != c.want || (match.Cause == "") != (c.want == pass) {
			t.Errorf("%q against %q: %+v, want %s", c.actual, c.expected, match, c.want)
		}
	}
}

func TestDefaultMatchIgnoresCaseAndSpacingButNotValue(t *testing.T) {
	expect(t, ruleFor(t, eval.FieldMetric{}).Field, []comparison{
		{"10 AM", "10am", pass}, {"Straße", " STRASSE\u00a0", pass}, {"café", "cafe\u0301", pass}, {"Köln", "Koln", fail},
		{n("2"), "2.0", pass}, {n("1000"), n("1e3"), pass}, {n("0"), false, fail}, {true, "True", pass}, {"", " ", pass},
		{"01234", n("1234"), fail}, {"1 1/2", "11/2", fail}, {"x", "", fail}, {n("1"), n("1e999999999"), fail},
		{n("9100000000000000001"), n("9100000000000000002"), fail},
	})
}

func TestExactKeepsCaseAndSpacing(t *testing.T) {
	expect(t, ruleFor(t, eval.FieldMetric{Metric: "EXACT"}).Field, []comparison{
		{"Ab", "ab", fail}, {"a b", "a  b", fail}, {"é", "e\u0301", pass}, {n("2"), n("2.0"), pass}, {"1.10", "1.1", fail},
	})
}

func TestDifferingNumbersFailAFieldHoweverAlike(t *testing.T) {
	expect(t, ruleFor(t, eval.FieldMetric{Metric: "LEVENSHTEIN"}).Field, []comparison{
		{"Conference room 418", "Conference room 481", fail}, {"Conference room 418", "Conferense room 418", pass},
		{"2024-01-02", "2024-02-01", fail}, {"a balance of -50", "a balance of 50", fail}, {"from gate 3 to gate 5", "from gate 5 to gate 3", fail},
		{"a total of 1,200 dollars", "a total of 1200 dollars", pass}, {"Room 418", "", fail}, {"Room 418", "4", fail},
		{"Monday at 10 AM", "Monday at 10 PM", fail}, {"next Monday at 10 a.m.", "next Monday at 10 p.m.", fail}, {"next Monday at 10 AM", "next Monday at 10 am", pass},
	})
	expect(t, ruleFor(t, eval.FieldMetric{Metric: Number}).Field, []comparison{
		{"5", "(5)", doubt}, {"-5", "$(5.00)", doubt}, {"(5)", "(5.0)", pass}, {"6", "(5)", fail},
	})
	expect(t, ruleFor(t, eval.FieldMetric{Metric: "TOKEN_BASED"}).Field, []comparison{
		{"floor 2 room 14", "room 14 floor 2", pass}, {"floor 2 room 14", "room 15 floor 2", fail},
	})
}

func TestContainmentRunsOneWay(t *testing.T) {
	for _, name := range []string{"partial_ratio", "token_set_ratio", "wratio"} {
		expect(t, ruleFor(t, eval.FieldMetric{Metric: name}).Reply, []comparison{
			{"Room 418", "", fail}, {"Room 418", "4", fail}, {"Room 418", "Room", fail}, {"Room 418", "It is Room 418 upstairs", pass},
		})
	}
}

func TestNumbers(t *testing.T) {
	rule := ruleFor(t, eval.FieldMetric{Metric: "Number"})
	expect(t, rule.Field, []comparison{
		{n("1234.5"), "$1,234.50", pass}, {n("1234.5"), "1.234,50 €", pass}, {n("1234.5"), "1 234,5", pass}, {n("1234.5"), "1'234.50", pass},
		{n("1234567"), "12,34,567", pass}, {n("1234567"), "1.234.567", pass}, {n("1234"), "1,234", pass}, {n("1.5"), "1,5", pass},
		{n("1234"), "1.234", doubt}, {n("1.234"), "1,234", doubt}, {n("1234"), n("1.234"), fail}, {n("0.125"), "0,125", pass},
		{n("-5"), "-$5", pass}, {n("-5"), "$-5", pass}, {n("-5"), "−5", pass}, {n("5"), "-5", fail}, {n("0.5"), ".5", pass}, {n("7"), "007", pass},
		{n("5"), "5 million", fail}, {n("1500"), "1.5k", pass}, {n("5"), "5 kg", pass}, {"5 kg", "5 lb", fail}, {"$5", "5 USD", pass}, {"$5", "€5", fail},
		{n("12"), "１２", pass}, {n("1000"), "1E3", pass}, {n("123"), "1.2.3", fail}, {n("5"), "five", fail}, {"many", "5", doubt}, {n("0"), "", fail},
		{n("9100000000000000001"), "9,100,000,000,000,000,002", fail},
	})
	expect(t, rule.Reply, []comparison{
		{"42", "The answer is 42.", pass}, {"42", "It is 41, or 43.", fail}, {"42", "It is 42, or 43.", doubt}, {"42", "42! Yes, 42.", pass},
		{"42", strings.Repeat("42 ", 2000) + "43", doubt},
	})
	expect(t, ruleFor(t, eval.FieldMetric{Metric: Number, Tolerance: 0.1}).Reply, []comparison{
		{n("0.3"), "0.4", pass}, {n("0.3"), "0.2", pass}, {n("0.3"), "0.4000001", fail},
	})
}

func TestDates(t *testing.T) {
	rule := ruleFor(t, eval.FieldMetric{Metric: "DATE"})
	expect(t, rule.Field, []comparison{
		{"2024-03-04", "March 4th, 2024", pass}, {"2024-03-04", "Mon, 4 Mar 2024", pass}, {"2024-03-04", "the 4th of March 2024", pass},
		{"2024-03-04", "04-Mar-2024", pass}, {"2024-03-04", "2024年3月4日", pass}, {"2024-03-04", n("20240304"), pass},
		{"2024-03-14", "14/03/2024", pass}, {"2024-03-14", "3/14/24", pass}, {"2024-03-03", "03.03.2024", pass},
		{"2024-01-02", "01/02/2024", doubt}, {"01/02/2024", "2 January 2024", doubt}, {"01/02/2024", "01/02/2024", pass},
		{"2024-03-04", "2024-04-03", fail}, {"2024-03-04", "March 4", fail}, {"March 4", "2024-03-04", pass}, {"March 2024", "2024-03", pass},
		{"2024-03-04", "Tuesday 4 March 2024", fail}, {"Monday", "2024-03-04", pass}, {"Monday", "Tue", fail}, {"2024-03-01", "2024-02-30", fail},
		{"10 AM", "10:00", pass}, {"10 AM", "10:00 p.m.", fail}, {"12 AM", "midnight", pass}, {"12:00", "noon", pass}, {"12:30 pm", "12:30", pass},
		{"3 PM", "3:00", doubt}, {"3 PM", "03:00", fail}, {"22:00", "10 o'clock", doubt}, {"9 AM", "9:00", pass},
		{"17:30", "5.30pm", pass}, {"17:00", "5 o'clock in the evening", pass}, {"10:00", "10:00:30", fail}, {"10:00", "25:00", fail},
		{"2024-03-04T23:30:00Z", "2024-03-05 01:30+02:00", pass}, {"2024-03-04T10:00:00Z", "2024-03-04T10:00:00-05:00", fail},
		{"2024-03-04", "2024-03-04T10:00:00Z", pass}, {"2024-03-04 10:00", "2024-03-04", fail}, {"10 AM EST", "10:00 PST", fail},
		{"10:00-11:00", "10:00-12:00", fail}, {"10:00 - 11:00", "10:00-11:00", pass}, {"March 4, 10 AM", "4 March at 10:00", pass},
		{"next Monday", "Next  monday", pass}, {"next Monday at 10 AM", "next Mon 10:00", pass}, {"next Monday", "next Tuesday", fail},
		{"next Monday", "2024-03-04", doubt}, {"2024-03-04", "tomorrow", doubt}, {"tomorrow", "day after tomorrow", fail},
		{"Monday", "last Monday", doubt}, {"before 4 March", "after March 4", fail}, {"2024-03-04", "soon", fail}, {"soon", "2024-03-04", doubt},
		{"10:00", "half past 10 in the morning", fail}, {"March 4", "not March 4", fail},
	})
	expect(t, rule.Reply, []comparison{
		{"2024-03-04", "You may come on Monday, March 4, 2024 at 9.", pass}, {"2024-03-04", "Come on 5 March 2024.", fail},
		{"2024-03-04", "Either 4 March 2024 or 5 March 2024.", doubt}, {"Booked for 10 AM next Monday.", "See you next Monday at 10:00!", pass},
		{"2024-03-04", "I sat down and booked 4 March 2024.", pass}, {"March 4", "Your 2nd visit is on March 4.", pass},
		{"10:00", "It is at half past 10 in the morning.", fail}, {"10:45", "It is at quarter to 11 in the morning.", pass},
		{"2024-03-04", strings.Repeat("x", maxDateText+1), doubt},
	})
}

func TestBadMetricsAreRefusedWithTheFix(t *testing.T) {
	for want, m := range map[string]eval.FieldMetric{
		`did you mean "levenshtein"?`: {Metric: "LEVENSTEIN"},
		"write 0.8 for 80%":           {Metric: "wratio", Threshold: new(80.0)},
		"use the number metric":       {Metric: "date", Tolerance: 1},
		"write 0 or more":             {Metric: "number", Tolerance: -1},
	} {
		if _, err := NewRule(m); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: %v, want %q", m, err, want)
		}
	}
}

func TestShownValuesNeverEndInHalfAWord(t *testing.T) {
	if got := Shown(strings.Repeat("word ", 22) + "dummy-canary-0123456789"); strings.Contains(got, "dummy") || !strings.HasSuffix(got, "word …") {
		t.Errorf("got %q", got)
	}
}

func FuzzNumbersAndDates(f *testing.F) {
	f.Add("1.234,5 €", "Mon 4 Mar 2024 10:00+02:00")
	f.Add("-$5k", "half past 12 at night, 31/12/99")
	rules := []Rule{ruleFor(f, eval.FieldMetric{Metric: Number}), ruleFor(f, eval.FieldMetric{Metric: Date}), ruleFor(f, eval.FieldMetric{Metric: "wratio"})}
	f.Fuzz(func(t *testing.T, a, b string) {
		for _, rule := range rules {
			for _, match := range []Match{rule.Field(a, b, nil), rule.Reply(b, a, nil)} {
				if !(match.Value >= 0 && match.Value <= 1) || (match.Cause == "") != (match.Status == pass) {
					t.Errorf("%s: %+v", rule.name, match)
				}
			}
		}
	})
}
