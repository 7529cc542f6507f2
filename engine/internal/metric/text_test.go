package metric

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"audition/internal/corpus"
)

func measure(t testing.TB, name, actual, expected string) float64 {
	t.Helper()
	text, _ := textNamed(name)
	value, err := text.Measure(actual, expected)
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func near(a, b float64) bool { return math.Abs(a-b) < 1e-9 }

func TestTextMetricsEqualTheReferenceLibraries(t *testing.T) {
	data, err := os.ReadFile(corpus.Path(t, "metrics.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	compared := 0
	for line := range bytes.Lines(data) {
		var row struct {
			ID, Output, Expected string
			Scores               map[string]float64
			PurePython           map[string]float64 `json:"rapidfuzz_python_differs"`
		}
		if err := json.Unmarshal(line, &row); err != nil {
			t.Fatal(err)
		}
		for key, want := range row.Scores {
			name, known := Canonical(key)
			if !known {
				continue
			}
			if other, differs := row.PurePython[key]; differs {
				want = other
			}
			if compared++; !near(measure(t, name, row.Output, row.Expected), want) {
				t.Errorf("%s %s = %v, want %v", row.ID, name, measure(t, name, row.Output, row.Expected), want)
			}
		}
	}
	if want := 13 * bytes.Count(data, []byte("\n")); compared != want {
		t.Errorf("compared %d values, want %d", compared, want)
	}
}

func TestTextMetricsOnKnownPairs(t *testing.T) {
	for _, c := range []struct {
		name, actual, expected string
		want                   float64
	}{
		{"exact_match", "a", "A", 0},
		{"levenshtein", "kitten", "sitting", 4.0 / 7},
		{"levenshtein", "Köln", "Koln", 0.75},
		{"damerau_levenshtein", "ca", "abc", 1.0 / 3},
		{"hamming", "karolin", "kathrine", 0.5},
		{"jaro_winkler", "MARTHA", "MARHTA", 17.3 / 18},
		{"prefix_match", "interview", "internet", 5.0 / 9},
		{"fuzzy_ratio", "this is a test", "this is a test!", 28.0 / 29},
		{"partial_ratio", "abcd", "xxabxdxx", 0.75},
		{"token_sort_ratio", "b a", "a b", 1},
		{"token_set_ratio", "a b b", "b a c", 1},
		{"wratio", "new york", "the new york mets", 0.9},
		{"rouge_l", "a b c d", "a c", 2.0 / 3},
		{"bleu", "a b", "a c", 0.5},
		{"chrf", "ab", "ac", 0.25},
	} {
		if got := measure(t, c.name, c.actual, c.expected); !near(got, c.want) {
			t.Errorf("%s(%q, %q) = %v, want %v", c.name, c.actual, c.expected, got, c.want)
		}
	}
}

func TestAnyScriptEqualsItselfAndEmptyEarnsNothing(t *testing.T) {
	for _, text := range Texts() {
		if same, empty := measure(t, text.Name, "予約しました", "予約しました"), measure(t, text.Name, "", "Room 418"); !near(same, 1) || empty != 0 {
			t.Errorf("%s gives %v for the same text and %v for none", text.Name, same, empty)
		}
	}
}

func randomText(random *rand.Rand, alphabet string, length int) string {
	letters, text := []rune(alphabet), make([]rune, length)
	for i := range text {
		text[i] = letters[random.IntN(len(letters))]
	}
	return string(text)
}

func edited(random *rand.Rand, text string, edits int) string {
	runes := []rune(text)
	for ; edits > 0 && len(runes) > 1; edits-- {
		switch i := random.IntN(len(runes) - 1); random.IntN(3) {
		case 0:
			runes[i], runes[i+1] = runes[i+1], runes[i]
		case 1:
			runes = slices.Delete(runes, i, i+1)
		default:
			runes = slices.Insert(runes, i, 'x')
		}
	}
	return string(runes)
}

// textbookDistance fills the whole table. A substitution that costs 2 makes it the distance behind fuzzy_ratio.
func textbookDistance(a, b []int32, substitution int, swaps bool) int {
	d := make([][]int, len(a)+1)
	lastRow := map[int32]int{}
	for i := range d {
		d[i] = make([]int, len(b)+1)
		lastColumn := 0
		for j := range d[i] {
			if i == 0 || j == 0 {
				d[i][j] = i + j
				continue
			}
			d[i][j] = min(d[i-1][j]+1, d[i][j-1]+1, d[i-1][j-1]+substitution)
			if k, l := lastRow[b[j-1]], lastColumn; swaps && k > 0 && l > 0 {
				d[i][j] = min(d[i][j], d[k-1][l-1]+(i-k-1)+1+(j-l-1))
			}
			if a[i-1] == b[j-1] {
				d[i][j], lastColumn = min(d[i][j], d[i-1][j-1]), j
			}
		}
		if swaps && i > 0 {
			lastRow[a[i-1]] = i
		}
	}
	return d[len(a)][len(b)]
}

func TestFastDistancesEqualTheTextbookOnes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 3000 {
		length := []int{6, 12, 12, 20, 20, 150}[round%6]
		a, b := randomText(random, "abcé", random.IntN(length)), randomText(random, "abcé", random.IntN(length))
		if random.IntN(2) == 0 {
			b = edited(random, a, random.IntN(8))
		}
		p := characterPair(a, b)
		got := [3]int{p.editDistance(), p.swapDistance(), len(p.a) + len(p.b) - 2*p.commonLength()}
		want := [3]int{textbookDistance(p.a, p.b, 1, false), textbookDistance(p.a, p.b, 1, true), textbookDistance(p.a, p.b, 2, false)}
		if got != want {
			t.Fatalf("%q and %q: distances %v, want %v", a, b, got, want)
		}
	}
}

func TestBestWindowEqualsTryingEachOne(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 500 {
		needle := randomText(random, "abcd", 1+random.IntN(10))
		hay := randomText(random, "abcd", len(needle)+random.IntN(20))
		want := 0.0
		for start := 1 - len(needle); start < len(hay); start++ {
			want = max(want, fuzzyRatio(needle, hay[max(start, 0):min(start+len(needle), len(hay))]))
		}
		if got := bestWindow([]rune(needle), []rune(hay)); !near(got, want) {
			t.Fatalf("%q in %q: %v, want %v", needle, hay, got, want)
		}
	}
}

func TestHugeTextsAreRefusedNotGroundThrough(t *testing.T) {
	a, b := strings.Repeat("ab ", 350_000), strings.Repeat("cd ", 350_000)
	for _, text := range Texts() {
		if text.limit == noLimit {
			continue
		}
		if _, err := text.Measure(a, b); !errors.Is(err, ErrTooLarge) {
			t.Errorf("%s: %v, want a refusal", text.Name, err)
		}
	}
}

func BenchmarkText(b *testing.B) {
	const alphabet = "etaoin shrdlu cmfwyp "
	for _, size := range [][2]int{{100, 100}, {1000, 1000}, {10_000, 10_000}, {1 << 20, 500}} {
		random := rand.New(rand.NewPCG(5, 6))
		actual, expected := randomText(random, alphabet, size[0]), randomText(random, alphabet, size[1])
		for _, text := range Texts() {
			b.Run(fmt.Sprintf("%s/%dx%d", text.Name, size[0], size[1]), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					measure(b, text.Name, actual, expected)
				}
			})
		}
	}
}
