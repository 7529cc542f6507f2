package changes

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"audition/engine/eval"
	"audition/engine/internal/placeholder"
)

func everyPlace(s *Set) (places []int) {
	for place := range s.Changes {
		places = append(places, place)
	}
	return places
}

func TestPromptsSplitIntoLinesAndSentences(t *testing.T) {
	filler := strings.Repeat("very ", 25)
	for _, c := range []struct{ before, after, changes, withFirst string }{
		{"One.\nBe kind to all.\nThree.", "One.\nNew rule.\nBe kind to most.\nThree.", "[{system  New rule. 2} {system Be kind to all. Be kind to most. 3}]", "One.\nNew rule.\nBe kind to all.\nThree."},
		{"Moved.\nA.\nB.\nOld.", "A.\nB.\nNew.\nMoved.", "[{system Moved. Moved. 4} {system Old. New. 3}]", "A.\nB.\nOld.\nMoved."},
		{"One.", "One.\nTwo.", "[{system  Two. 2}]", "One.\nTwo."},
		{"One.\n\nTwo.", "", "[{system One.  1} {system (an empty line)  2} {system Two.  3}]", "\nTwo."},
		{"Be " + filler + "kind. Pay 2.50 at most.", "Hi. Be " + filler + "kind. Pay 9.50 at most. Bye.",
			"[{system  Hi. 1} {system Pay 2.50 at most. Pay 9.50 at most. 1} {system  Bye. 1}]", "Hi. Be " + filler + "kind. Pay 2.50 at most."},
		{"", placeholder.Quote("Say {{x}}") + " ${SHOP}", "[{system  Say {{x}} ${SHOP} 1}]", placeholder.Quote("Say {{x}}") + " ${SHOP}"},
	} {
		set := Between(&eval.ChatSpec{System: c.before}, &eval.ChatSpec{System: c.after})
		if got := strings.ReplaceAll(fmt.Sprint(set.Changes), " }", "}"); got != c.changes {
			t.Errorf("got %s, want %s", got, c.changes)
		}
		if got := set.With([]int{0}).System; got != c.withFirst {
			t.Errorf("with the first change: got %q, want %q", got, c.withFirst)
		}
	}
}

func TestEachPartOfATargetIsAChange(t *testing.T) {
	before := &eval.ChatSpec{
		Model: eval.Model{Name: "x", Provider: "openai", Model: "a", Parameters: eval.Object{"seed": 1, "top_p": 1}},
		Tools: []eval.Tool{{Name: "find", Description: "Finds", Parameters: json.RawMessage(`{"a": 1}`)}, {Name: "pay"}},
	}
	after := &eval.ChatSpec{
		Model: eval.Model{Name: "y", Provider: "openai", Model: "b", Parameters: eval.Object{"seed": nil}, Price: &eval.Price{}, Source: eval.Position{Line: 3}},
		Tools: []eval.Tool{{Name: "find", Description: "Seeks", Parameters: json.RawMessage(`{"a":1}`)}},
	}
	want := []Difference{
		{Kind: Tool, Removed: "find description: Finds", Added: "find description: Seeks"}, {Kind: Tool, Removed: "pay", Added: ""},
		{Kind: Parameter, Removed: "seed: 1", Added: "seed: null"}, {Kind: Parameter, Removed: "top_p: 1", Added: ""}, {Kind: Model, Removed: "openai/a", Added: "openai/b"},
	}
	if got := Between(before, after).Changes; !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestNoChangesGiveTheEarlierTargetAndAllTheLater(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	pick := func(options ...string) string { return options[random.IntN(len(options))] }
	spec := func() *eval.ChatSpec {
		s := &eval.ChatSpec{Model: eval.Model{Model: pick("a", "b"), BaseURL: pick("", "http://127.0.0.1:1")}, ToolChoice: pick("", "auto"), MaxSteps: random.IntN(2)}
		for range random.IntN(30) {
			s.System += pick("Be kind. ", "No refunds.", "\n", "\n", " ", "请简短。", strings.Repeat("Go on and on. ", 5))
		}
		for _, i := range random.Perm(5)[:random.IntN(6)] {
			s.Tools = append(s.Tools, eval.Tool{Name: fmt.Sprint("t", i), Description: pick("", "x")})
		}
		s.Model.Parameters = eval.Object{pick("seed", "top_p"): pick("1", "2")}
		return s
	}
	for range 2000 {
		before, after := spec(), spec()
		set, stored := Between(before, after), encode(before)
		if got := encode(set.With(everyPlace(set))); got != encode(after) {
			t.Fatalf("from %s\n got %s\nwant %s", stored, got, encode(after))
		}
		if got := encode(set.With(nil)); got != stored {
			t.Fatalf("got %s\nwant %s", got, stored)
		}
	}
}

// longPrompts gives a prompt of paragraphs, and the same with one line in every so many edited by edit.
func longPrompts(lines, every int, edit func(line string) string) (before, after *eval.ChatSpec) {
	var old, current strings.Builder
	for i := range lines {
		line := fmt.Sprintf("Rule %d: answer in at most %d words.\n", i, i%7)
		if i%5 == 4 {
			line = "\n"
		}
		old.WriteString(line)
		if i%every == 0 && line != "\n" {
			line = edit(line)
		}
		current.WriteString(line)
	}
	return &eval.ChatSpec{System: old.String()}, &eval.ChatSpec{System: current.String()}
}

func reworded(line string) string { return strings.Replace(line, "at most", "exactly", 1) }

func TestEachEditOfALongPromptIsOneChange(t *testing.T) {
	for name, c := range map[string]struct {
		edit    func(string) string
		changes int
	}{
		"reworded":          {reworded, 500},
		"removed":           {func(string) string { return "" }, 500},
		"doubled":           {func(line string) string { return line + line }, 500},
		"a paragraph added": {func(line string) string { return line + "\nBeside " + line }, 1000},
	} {
		before, after := longPrompts(10_000, 20, c.edit)
		set := Between(before, after)
		if len(set.Changes) != c.changes || set.With(everyPlace(set)).System != after.System {
			t.Errorf("%s: %d changes, want %d that give the later prompt", name, len(set.Changes), c.changes)
		}
	}
}

func TestAPromptWithNoLineLeftIsPairedLineByLine(t *testing.T) {
	before, after := longPrompts(1000, 1, reworded)
	before.System = strings.ReplaceAll(before.System, "\n\n", "\n")
	after.System = "A new first line.\n" + strings.ReplaceAll(after.System, "\n\n", "\n")
	for _, change := range Between(before, after).Changes[1:] {
		if reworded(change.Removed) != change.Added {
			t.Fatalf("paired %q with %q", change.Removed, change.Added)
		}
	}
}

func BenchmarkLongPrompts(b *testing.B) {
	for _, lines := range []int{1000, 10_000} {
		before, after := longPrompts(lines, 20, reworded)
		b.Run(fmt.Sprint(lines, " lines"), func(b *testing.B) {
			for b.Loop() {
				set := Between(before, after)
				set.With(everyPlace(set))
			}
		})
	}
}
