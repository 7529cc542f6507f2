package stats

import (
	"cmp"
	"encoding/json"
	"math"
	"os"
	"slices"
	"testing"

	"audition/internal/corpus"
)

func wantClose(t *testing.T, what string, got, want float64) {
	t.Helper()
	if !(math.Abs(got-want) <= 1e-9*math.Abs(want) || (want == 0 && math.Abs(got) < 1e-12)) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func wantCloseOrNil(t *testing.T, what string, got, want *float64) {
	t.Helper()
	if got != nil && want != nil {
		wantClose(t, what, *got, *want)
	} else if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// discordant makes single attempts, of which some went from pass to fail and some the other way.
func discordant(fell, rose int) []Pair {
	return slices.Concat(slices.Repeat([]Pair{{Trials{1, 1}, Trials{0, 1}}}, fell), slices.Repeat([]Pair{{Trials{0, 1}, Trials{1, 1}}}, rose))
}

func TestValuesWorkedByHand(t *testing.T) {
	wantClose(t, "Fisher", PairedTest([]Pair{{Trials{3, 3}, Trials{0, 3}}}).Fall, 1.0/20)
	wantClose(t, "unequal attempts", PairedTest([]Pair{{Trials{1, 1}, Trials{2, 3}}}).Fall, 3.0/4)
	wantClose(t, "McNemar", PairedTest(discordant(5, 0)).TwoSided(), 2.0/32)
	wantClose(t, "no pairs", PairedTest(nil).TwoSided(), 1)
	wantClose(t, "two or more of three", AtLeast(Trials{2, 3}, 0.5), 0.5)
	wantClose(t, "pass^2", PassHatK(Trials{3, 4}, 2), 0.5)
	wantCloseOrNil(t, "kappa", Kappa([][]int{{1, 1}, {0, 2}}), new(0.5))
}

func TestLargeTestsStayCloseToExact(t *testing.T) {
	pairs := discordant(1050, 950)
	exact, approximate := PairedTest(pairs), normalTails(pairs, 950)
	if math.Abs(exact.Fall-approximate.Fall) > 1e-4 || math.Abs(exact.Rise-approximate.Rise) > 1e-4 {
		t.Errorf("exact %v, approximate %v", exact, approximate)
	}
}

// references holds values from SciPy, statsmodels and scikit-learn.
type references struct {
	Wilson []struct {
		Successes, N          int
		Confidence, Low, High float64
	}
	McNemar []struct {
		B, C     int
		TwoSided float64 `json:"p_two_sided"`
		Fall     float64 `json:"p_b_greater"`
	} `json:"mcnemar_exact"`
	Sign []struct {
		X, Y     []int
		TwoSided float64 `json:"p_two_sided"`
	} `json:"sign_test"`
	Kappa []struct {
		A, B, Labels []int
		Kappa        *float64
	} `json:"cohen_kappa"`
	Spearman []struct {
		X, Y []float64
		Rho  *float64
	}
	PassK []struct {
		N, C, K int
		At      float64 `json:"pass_at_k"`
		Hat     float64 `json:"pass_hat_k"`
	} `json:"pass_k"`
	Holm []struct{ P, Adjusted []float64 }
}

func TestCorpusReferenceValues(t *testing.T) {
	var r references
	data, err := os.ReadFile(corpus.Path(t, "stats.json"))
	if err := cmp.Or(err, json.Unmarshal(data, &r)); err != nil {
		t.Fatal(err)
	}
	if min(len(r.Wilson), len(r.McNemar), len(r.Sign), len(r.Kappa), len(r.Spearman), len(r.PassK), len(r.Holm)) == 0 {
		t.Fatal("a section has no cases")
	}
	for _, c := range r.Wilson {
		low, high := Wilson(Trials{c.Successes, c.N}.Rate(), c.N, c.Confidence)
		wantClose(t, "Wilson low", low, c.Low)
		wantClose(t, "Wilson high", high, c.High)
	}
	for _, c := range r.McNemar {
		tails := PairedTest(discordant(c.B, c.C))
		wantClose(t, "McNemar", tails.TwoSided(), c.TwoSided)
		wantClose(t, "McNemar one-sided", tails.Fall, c.Fall)
	}
	for _, c := range r.Sign {
		signs := make(map[int]int)
		for i := range c.X {
			signs[cmp.Compare(c.X[i], c.Y[i])]++
		}
		wantClose(t, "sign test", PairedTest(discordant(signs[1], signs[-1])).TwoSided(), c.TwoSided)
	}
	for _, c := range r.Kappa {
		table := make([][]int, len(c.Labels))
		for i := range table {
			table[i] = make([]int, len(c.Labels))
		}
		for i := range c.A {
			table[slices.Index(c.Labels, c.A[i])][slices.Index(c.Labels, c.B[i])]++
		}
		wantCloseOrNil(t, "kappa", Kappa(table), c.Kappa)
	}
	for _, c := range r.Spearman {
		wantCloseOrNil(t, "Spearman", Spearman(c.X, c.Y), c.Rho)
	}
	for _, c := range r.PassK {
		wantClose(t, "pass@k", PassAtK(Trials{c.C, c.N}, c.K), c.At)
		wantClose(t, "pass^k", PassHatK(Trials{c.C, c.N}, c.K), c.Hat)
	}
	for _, c := range r.Holm {
		for i, adjusted := range Holm(c.P) {
			wantClose(t, "Holm", adjusted, c.Adjusted[i])
		}
	}
}
