package scoreboard

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"audition/engine/eval"
	"audition/internal/attempts"
)

// target plays one script for each letter: passed, failed or errored. A negative cost is an unknown price.
func target(name, letters string, cost float64) *Target {
	t := &Target{Name: name}
	for i, letter := range letters {
		usage := eval.Usage{Calls: 1}
		if cost >= 0 {
			usage.Cost = &cost
		}
		status := map[rune]eval.Status{'P': eval.Passed, 'F': eval.Failed, 'E': eval.Errored}[letter]
		c := &eval.Conversation{Status: status, Turns: []eval.Turn{{Reply: eval.Reply{Usage: usage}}}}
		t.Add(&attempts.Set{Script: fmt.Sprint(i), Target: name, Attempts: []*eval.Conversation{c}})
	}
	return t
}

func marks(b *Board) string {
	var rows []string
	for _, row := range b.Rows {
		text := fmt.Sprint(row.Place, row.Name)
		if row.LikeBest {
			text += "~"
		}
		if row.Unbeaten {
			text += "$"
		}
		rows = append(rows, text)
	}
	return strings.Join(rows, " ")
}

func TestMarks(t *testing.T) {
	all, most, few := strings.Repeat("P", 12), strings.Repeat("P", 10)+"FF", "PP"+strings.Repeat("F", 10)
	for want, targets := range map[string][]*Target{
		"1dear$ 2fair~$ 3poor":           {target("poor", few, 1), target("fair", most, 1), target("dear", all, 9)},
		"1unknown 2x~$ 2y~":              {target("x", most, 1), target("y", most, 2), target("unknown", all, -1)},
		"1priced 2unknown~":              {target("unknown", most, -1), target("priced", all, 1)},
		"1free$ 2useless 0down":          {target("down", "EEE", 0), target("useless", strings.Repeat("F", 12), 0), target("free", all, 0)},
		"1whole$ 2interrupted~ 3useless": {target("interrupted", "PPEEEEEEEEEE", 1), target("whole", most, 1), target("useless", strings.Repeat("F", 12), 1)},
		"1a$ 1b~$":                       {target("a", "PPE", 1), target("b", "PPE", 1)},
	} {
		if got := marks(Lead(targets, nil)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestCostPerPassChargesFailuresButNotErrors(t *testing.T) {
	if got := *target("a", "PPFE", 2).CostPerPass(); got != 3 {
		t.Errorf("got %v, want 3", got)
	}
}

func TestEqualTargetsAreSeldomToldApart(t *testing.T) {
	const rounds, scripts = 400, 30
	for _, count := range []int{2, 6, 12} {
		random, dismissed := rand.New(rand.NewPCG(1, uint64(count))), 0
		for range rounds {
			var targets []*Target
			for i := range count {
				letters := make([]byte, scripts)
				for s := range letters {
					if letters[s] = 'F'; random.Float64() < 0.3+0.6*float64(s)/scripts {
						letters[s] = 'P'
					}
				}
				targets = append(targets, target(fmt.Sprint(i), string(letters), 1))
			}
			for i, row := range Lead(targets, nil).Rows {
				if row.Name == "0" && i > 0 && !row.LikeBest {
					dismissed++
				}
			}
		}
		if t.Logf("%d targets: %d of %d", count, dismissed, rounds); dismissed > rounds/20 {
			t.Errorf("of %d equal targets, the first was told from the best in %d of %d runs", count, dismissed, rounds)
		}
	}
}

func pairing(script, first, second string) eval.Pairing {
	return eval.Pairing{Script: script, Targets: [2]string{"x", "y"}, Verdicts: [2]eval.PairVerdict{{Winner: first}, {Winner: second}}}
}

func TestWinsCountEachKindOfPair(t *testing.T) {
	failed := pairing("4", "A", "")
	failed.Verdicts[1].Error = "unreadable"
	r := Rank(&eval.Ranking{Pairs: []eval.Pairing{
		pairing("1", "B", "A"), pairing("1", "B", "A"), pairing("1", "B", "A"), pairing("1", "B", "A"),
		pairing("2", "A", "A"), pairing("2", "A", "tie"), pairing("2", "tie", "tie"), failed, pairing("5", "A", ""),
	}})
	best := r.Targets[0]
	got := fmt.Sprint(best.Name, " ", best.Rate().Value, best.Rate().Scripts, best.Won, best.Tied, best.Lost, r.Judged, r.ChangedWithOrder, r.Errored, r.NotAsked)
	if want := "y 0.75 2 4 3 0 7 2 1 1"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestUnaskedTiesAloneRankNothing(t *testing.T) {
	alike, failed := pairing("3", "tie", "tie"), pairing("2", "", "")
	alike.Alike, failed.Verdicts[0].Error = true, "unreadable"
	if r := Rank(&eval.Ranking{Pairs: []eval.Pairing{failed, alike}}); r.Judged != 0 || r.Of("x").Rate() != nil {
		t.Errorf("a judge that never answered gave %+v", r)
	}
	r := Rank(&eval.Ranking{Pairs: []eval.Pairing{pairing("1", "A", "B"), pairing("2", "B", "A"), pairing("2", "B", ""), alike}})
	if r.NotAsked != 3 || r.Of("x").Rate().Value != 1 {
		t.Errorf("a stop in the second script gave %+v", r)
	}
}

func TestNoTargetLeadsByMissingScripts(t *testing.T) {
	brief := pairing("1", "A", "B")
	brief.Targets[0] = "brief"
	r := Rank(&eval.Ranking{Pairs: []eval.Pairing{brief, pairing("1", "A", "B"), pairing("2", "A", "B"), pairing("3", "A", "A")}})
	if r.Targets[0].Name != "x" || r.Of("brief").Rate().Value != 1 {
		t.Errorf("%s leads", r.Targets[0].Name)
	}
}

// The attempts at one script mostly go the same way, which an interval over pairs would take for more evidence.
func TestWinRateIntervalsHoldTheTruth(t *testing.T) {
	const rounds, tries = 500, 5
	for _, scripts := range []int{5, 20, 80} {
		for _, world := range []struct{ wins, ties float64 }{{0.5, 0}, {0.8, 0}, {0.5, 0.3}} {
			random, held, width := rand.New(rand.NewPCG(2, uint64(scripts))), 0, 0.0
			draw := func(script int) eval.Pairing {
				switch chance := random.Float64(); {
				case chance < world.wins:
					return pairing(fmt.Sprint(script), "A", "B")
				case chance < world.wins+world.ties:
					return pairing(fmt.Sprint(script), "A", "A")
				}
				return pairing(fmt.Sprint(script), "B", "A")
			}
			for range rounds {
				var ranking eval.Ranking
				for script := range scripts {
					usual := draw(script)
					for range tries {
						if ranking.Pairs = append(ranking.Pairs, usual); random.Float64() < 0.1 {
							ranking.Pairs[len(ranking.Pairs)-1] = draw(script)
						}
					}
				}
				ranked := Rank(&ranking)
				rate, truth := ranked.Of("x").Rate(), world.wins+world.ties/2
				if width += (rate.High - rate.Low) / rounds; rate.Low <= truth && truth <= rate.High {
					held++
				}
			}
			t.Logf("%d scripts, %+v: held %d of %d, width %.2f", scripts, world, held, rounds, width)
			if held < rounds*93/100 || width*width*float64(scripts) > 4 {
				t.Errorf("%d scripts, %+v: held in %d of %d, with a mean width of %.2f", scripts, world, held, rounds, width)
			}
		}
	}
}

func TestAMatrixIsSummedUpOnlyWhole(t *testing.T) {
	var targets []*Target
	for i, letters := range []string{"PPPP", "PPFF", "PFFF", "EEEE"} {
		one := target(fmt.Sprint(i), letters, 1)
		one.Cell = &eval.MatrixCell{Matrix: "0", Choices: []eval.MatrixChoice{{Key: "model", Label: fmt.Sprint(i / 2)}, {Key: "system", Label: fmt.Sprint(i % 2)}}}
		targets = append(targets, one)
	}
	b := Lead(targets, nil)
	models, prompts := b.Factors[0].Levels, b.Factors[1].Levels
	if *models[0].Mean != 0.75 || *prompts[0].Mean != 0.625 || models[1].Mean != nil {
		t.Errorf("got %+v", b.Factors)
	}
	cell := targets[3].Cell
	targets[3] = target("3", "PEEE", 1)
	targets[3].Cell = cell
	if f := Lead(targets, nil).Factors[0]; !f.Partial || f.Shared != 1 || *f.Levels[0].Mean != 1 || *f.Levels[1].Mean != 1 {
		t.Errorf("all passed the one script that all have, yet got %+v", f)
	}
	if part := Lead(targets[:3], nil).Factors; len(part) > 0 {
		t.Errorf("three of four combinations gave %+v", part)
	}
}
