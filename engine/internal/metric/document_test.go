package metric

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"audition/engine/eval"
)

func compareDocuments(t *testing.T, reference, generated string, metrics map[string]eval.FieldMetric) Leaves {
	t.Helper()
	want, wantErr := Decode([]byte(reference))
	got, gotErr := Decode([]byte(generated))
	rules, rulesErr := NewRules(metrics)
	leaves, err := rules.Compare(Place{}, want, got, nil)
	if err := errors.Join(wantErr, gotErr, rulesErr, err); err != nil {
		t.Fatal(err)
	}
	return leaves
}

func statuses(leaves Leaves) string {
	var parts []string
	for _, leaf := range leaves {
		parts = append(parts, leaf.Path+"="+string(leaf.Status))
	}
	return strings.Join(parts, " ")
}

func TestDocumentsAreComparedLeafByLeaf(t *testing.T) {
	for _, c := range []struct{ name, reference, generated, want string }{
		{"nested", `{"a":{"b":1,"c":2}}`, `{"a":{"b":1.0,"d":2}}`, "a.b=passed a.c=missing a.d=extra"},
		{"any order", `[{"n":"x","q":1},{"n":"y","q":2}]`, `[{"n":"y","q":3},{"n":"x","q":1}]`, "[0].n=passed [0].q=passed [1].n=passed [1].q=failed"},
		{"no partner twice", `["a","a","b"]`, `["a","c"]`, "[0]=passed [1]=missing [2]=missing [1]=extra"},
		{"null is no value", `{"a":null,"b":null,"c":1}`, `{"b":0,"c":null,"d":null}`, "a=passed b=extra c=missing"},
		{"false and empty are values", `{"a":false,"b":"","c":[],"d":[]}`, `{"d":[]}`, "a=missing b=missing c=missing d=passed"},
		{"another shape", `{"a":[1]}`, `{"a":1}`, "a[0]=missing a=extra"},
	} {
		if got := statuses(compareDocuments(t, c.reference, c.generated, nil)); got != c.want {
			t.Errorf("%s: %s, want %s", c.name, got, c.want)
		}
	}
}

func TestTheNearestRuleApplies(t *testing.T) {
	leaves := compareDocuments(t, `{"a":{"id":"X","name":"X"},"items":[{"id":"X","n":1}],"id":"X"}`, `{"a":{"id":"x","name":"x"},"items":[{"id":"x","n":1}],"id":"x"}`,
		map[string]eval.FieldMetric{"a": {Metric: "exact"}, "id": {Metric: "default"}, "items[].id": {Metric: "exact"}})
	if got, want := statuses(leaves), "a.id=passed a.name=failed id=passed items[0].id=failed items[0].n=passed"; got != want {
		t.Errorf("%s, want %s", got, want)
	}
}

func TestQualityCountsLeaves(t *testing.T) {
	precision, recall, f1 := compareDocuments(t, `{"a":1,"b":2,"c":3,"d":4}`, `{"a":1,"b":2,"c":0,"e":5,"f":6}`, nil).Quality()
	if !near(precision, 0.4) || !near(recall, 0.5) || !near(f1, 4.0/9) {
		t.Errorf("precision %v, recall %v, F1 %v", precision, recall, f1)
	}
	for generated, want := range map[string]float64{`{}`: 1, `{"a":1}`: 0} {
		if _, _, f1 := compareDocuments(t, `{}`, generated, nil).Quality(); f1 != want {
			t.Errorf("%s against nothing has F1 %v", generated, f1)
		}
	}
}

func TestListsAreMatchedForTheBestTotalNotGreedily(t *testing.T) {
	leaves := compareDocuments(t, `{"x":[10,11]}`, `{"x":[10,9]}`, map[string]eval.FieldMetric{"x": {Metric: Number, Tolerance: 1}})
	if got := statuses(leaves); got != "x[0]=passed x[1]=passed" {
		t.Error(got)
	}
}

func bestByTrial(weights [][]float64, taken uint) float64 {
	if len(weights) == 0 {
		return 0
	}
	best := bestByTrial(weights[1:], taken)
	for j, weight := range weights[0] {
		if taken&(1<<j) == 0 {
			best = max(best, weight+bestByTrial(weights[1:], taken|1<<j))
		}
	}
	return best
}

func TestAssignmentEqualsTryingEveryOne(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for range 500 {
		weights, columns := make([][]float64, random.IntN(6)), random.IntN(6)
		for i := range weights {
			for range columns {
				weights[i] = append(weights[i], float64(random.IntN(4)))
			}
		}
		total, taken := 0.0, map[int]bool{}
		for i, j := range Assign(weights, columns) {
			if j >= 0 && !taken[j] {
				total, taken[j] = total+weights[i][j], true
			}
		}
		if want := bestByTrial(weights, 0); total != want {
			t.Fatalf("%v: total %v, want %v", weights, total, want)
		}
	}
}

func lineItems(count int, label string) []any {
	items := make([]any, count)
	for i := range items {
		items[i] = map[string]any{"sku": fmt.Sprint("S", i), "name": fmt.Sprint(label, i), "price": n(fmt.Sprint(i % 50))}
	}
	return items
}

func TestLongListsAreMatchedOrRefused(t *testing.T) {
	reference := lineItems(3000, "item ")
	reversed := slices.Clone(reference)
	slices.Reverse(reversed)
	if leaves, err := (Rules{}).Compare(Place{}, reference, reversed[1:], nil); err != nil || leaves.Count(Missing) != 3 || leaves.Count(pass) != 8997 {
		t.Errorf("%v, with %d missing", err, leaves.Count(Missing))
	}
	if _, err := (Rules{}).Compare(Place{}, reference, lineItems(3000, "thing "), nil); !errors.Is(err, ErrTooLarge) {
		t.Errorf("got %v, want a refusal", err)
	}
}

func TestRankings(t *testing.T) {
	ids := strings.Fields
	for name, c := range map[string][2]float64{
		"precision":            {RetrievalPrecision(ids("a x y z a"), ids("a b")), 0.25},
		"recall":               {RetrievalRecall(ids("a x a"), ids("a b")), 0.5},
		"ideal order":          {NDCG(ids("a b c d"), ids("a b c d")), 1},
		"swapped":              {NDCG(ids("b a"), ids("a b")), (0.5 + 1/math.Log2(3)) / (1 + 0.5/math.Log2(3))},
		"late":                 {NDCG(ids("x y a"), ids("a")), 0.5},
		"a repeat earns once":  {NDCG(ids("x y a a"), ids("a")), 0.5},
		"nothing was returned": {RetrievalPrecision(nil, ids("a")), 0},
	} {
		if !near(c[0], c[1]) {
			t.Errorf("%s: %v, want %v", name, c[0], c[1])
		}
	}
}

func TestTokenOverlapDropsCasePunctuationAndStopWords(t *testing.T) {
	if precision, recall := TokenOverlap("Don't: the CAT's hat, hat!", "dont cats sleep all day long"); precision != 0.5 || recall != 0.25 {
		t.Errorf("precision %v, recall %v", precision, recall)
	}
}

func BenchmarkDocument(b *testing.B) {
	for _, count := range []int{10, 100, 1000} {
		reference, generated := lineItems(count, "item "), lineItems(count, "thing ")
		b.Run(fmt.Sprint(count, " items"), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := (Rules{}).Compare(Place{}, reference, generated, nil); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestAnEmptyItemHoldsThePlaceOfAnyObjectInACall(t *testing.T) {
	want := map[string]any{"notes": []any{map[string]any{}}}
	note := map[string]any{"text": "Call back"}
	for count, notes := range [][]any{{}, {note}, {note, note}} {
		differences, err := Rules{}.Differences(want, map[string]any{"notes": notes}, nil)
		if err != nil || (len(differences) == 0) != (count == 1) {
			t.Errorf("%d notes: %v, %v", count, differences, err)
		}
	}
}
