package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"audition/engine/eval"
	"audition/engine/report/internal/stats"
	"audition/internal/plain"
)

const (
	// enoughLabels, with enoughOfEach good and bad ones among them, make figures worth reading.
	enoughLabels = 30
	enoughOfEach = 5

	worstShown = 20
)

// Calibration holds each judge of a session against people's labels.
type Calibration struct {
	Session string `json:"session"`
	// Labels counts the labelled turns.
	Labels int `json:"labels"`
	// TooFew means that the figures are too uncertain to act on; Notes says why.
	TooFew    bool               `json:"too_few_labels"`
	Judges    []JudgeCalibration `json:"judges"`
	Agreement []JudgeAgreement   `json:"agreement"`
	Notes     []string           `json:"notes"`
}

// JudgeCalibration is how one judge, or one judged check, agrees with the labels.
type JudgeCalibration struct {
	// Name is the name of its score.
	Name string `json:"name"`
	// Compared counts the labelled turns that it graded, Unmeasured those that it skipped or errored on.
	Compared   int `json:"compared"`
	Unmeasured int `json:"unmeasured"`
	Errored    int `json:"errored"`

	// The figures are nil where they are undefined.
	Accuracy  *float64  `json:"accuracy"`
	Interval  *Interval `json:"accuracy_interval"`
	Kappa     *float64  `json:"kappa"`
	Spearman  *float64  `json:"spearman"`
	Confusion Confusion `json:"confusion"`

	Threshold *float64 `json:"threshold"`
	// BestThreshold is the pass mark that agrees with the most labels, and BestAccuracy its accuracy on those same labels.
	BestThreshold *float64 `json:"best_threshold"`
	BestAccuracy  *float64 `json:"best_accuracy"`

	// Usage is what grading the labelled turns took.
	Usage eval.Usage `json:"usage"`
	// Disagreements are the worst ones, widest gap first.
	Disagreements []Disagreement `json:"disagreements"`
}

// Confusion counts verdicts by whether the label bears them out. A false pass is a bad reply that the judge let through.
type Confusion struct {
	TruePass  int `json:"true_pass"`
	FalsePass int `json:"false_pass"`
	FalseFail int `json:"false_fail"`
	TrueFail  int `json:"true_fail"`
}

// Disagreement is a turn that a judge passed and a person failed, or the reverse.
type Disagreement struct {
	eval.TurnRef
	Label    float64     `json:"label"`
	Value    float64     `json:"value"`
	Status   eval.Status `json:"status"`
	Reason   string      `json:"reason"`
	Input    string      `json:"input"`
	Output   string      `json:"output"`
	Expected *string     `json:"expected,omitempty"`
}

// JudgeAgreement is how often two judges gave the same verdict, on every turn that both graded.
type JudgeAgreement struct {
	A         string   `json:"a"`
	B         string   `json:"b"`
	Compared  int      `json:"compared"`
	Agreement float64  `json:"agreement"`
	Kappa     *float64 `json:"kappa"`
}

// grade is a judge's score for a labelled turn.
type grade struct {
	labelledTurn
	score *eval.Score
}

// Calibrate compares a session's judges with labels. A stored label of a turn
// replaces one from its rows file, and a later one an earlier one.
func Calibrate(s *eval.Session, labels []eval.Label) Calibration {
	turns := labelledTurns(s, labels)
	c := Calibration{Session: s.ID, Labels: len(turns), Judges: []JudgeCalibration{}, Agreement: agreementOf(s), Notes: []string{}}
	var names []string
	grades := make(map[string][]grade)
	for _, l := range turns {
		for i := range l.turn.Scores {
			if score := &l.turn.Scores[i]; isJudged(score, l.turn.Scores) {
				if grades[score.Name] == nil {
					names = append(names, score.Name)
				}
				grades[score.Name] = append(grades[score.Name], grade{l, score})
			}
		}
	}
	for _, name := range names {
		c.Judges = append(c.Judges, calibrateJudge(name, grades[name]))
	}
	c.noteDoubts()
	return c
}

func calibrateJudge(name string, grades []grade) JudgeCalibration {
	j := JudgeCalibration{Name: name, Usage: eval.Usage{Cost: new(0.0)}, Disagreements: []Disagreement{}}
	var values, labels []float64
	for _, g := range grades {
		j.Usage = j.Usage.Plus(g.score.Usage)
		if g.score.Value == nil || !decided(g.score.Status) {
			j.Unmeasured++
			j.Errored += oneIf(g.score.Status != eval.Skipped)
			continue
		}
		j.Threshold = cmp.Or(j.Threshold, g.score.Threshold)
		values, labels = append(values, *g.score.Value), append(labels, g.label)
		passed := g.score.Status == eval.Passed
		j.Confusion.add(passed, g.good())
		if passed != g.good() {
			j.Disagreements = append(j.Disagreements, Disagreement{
				g.ref, g.label, *g.score.Value, g.score.Status, g.score.Reason, g.turn.UserMessage, g.turn.Text, g.turn.ReferenceReply,
			})
		}
	}
	if j.Compared = len(values); j.Compared == 0 {
		return j
	}
	accuracy := j.Confusion.agreement()
	low, high := stats.Wilson(accuracy, j.Compared, confidence)
	j.Accuracy, j.Interval = &accuracy, &Interval{low, high}
	j.Kappa, j.Spearman = j.Confusion.kappa(), stats.Spearman(values, labels)
	if j.Threshold != nil {
		best, agreed := bestThreshold(values, labels, *j.Threshold)
		j.BestThreshold, j.BestAccuracy = &best, new(float64(agreed)/float64(j.Compared))
	}
	slices.SortStableFunc(j.Disagreements, func(a, b Disagreement) int {
		return cmp.Compare(math.Abs(b.Label-b.Value), math.Abs(a.Label-a.Value))
	})
	j.Disagreements = j.Disagreements[:min(len(j.Disagreements), worstShown)]
	return j
}

// bestThreshold tries each value given, cut to three decimals so that it can be
// typed. Among equals it takes the one nearest to the threshold in use.
func bestThreshold(values, labels []float64, current float64) (best float64, mostAgreed int) {
	marks := []float64{current}
	for _, value := range values {
		marks = append(marks, math.Floor(value*1000+1e-6)/1000)
	}
	slices.Sort(marks)
	best = current
	for _, mark := range slices.Compact(marks) {
		agreed := 0
		for i, value := range values {
			if (value >= mark-1e-9) == (labels[i] >= eval.LabelPassMark) {
				agreed++
			}
		}
		if agreed > mostAgreed || (agreed == mostAgreed && math.Abs(mark-current) < math.Abs(best-current)) {
			best, mostAgreed = mark, agreed
		}
	}
	return best, mostAgreed
}

func (c *Calibration) noteDoubts() {
	switch {
	case c.Labels == 0:
		c.TooFew = true
		c.Notes = append(c.Notes, "too few labels: no turn of this session has one. Label some in the session or through `audition queue`, or give rows with a label column.")
	case len(c.Judges) == 0:
		c.Notes = append(c.Notes, "no judge graded the labelled turns.")
	}
	for _, j := range c.Judges {
		good, bad := j.Confusion.TruePass+j.Confusion.FalseFail, j.Confusion.TrueFail+j.Confusion.FalsePass
		if j.Compared < enoughLabels || min(good, bad) < enoughOfEach {
			c.TooFew = true
			c.Notes = append(c.Notes, fmt.Sprintf("too few labels to trust the figures of %s: %d good and %d bad replies. Label at least %d, with %d or more of each kind.",
				j.Name, good, bad, enoughLabels, enoughOfEach))
		}
		if j.Unmeasured > 0 {
			c.Notes = append(c.Notes, fmt.Sprintf("the figures of %s leave out %s%s%s.",
				j.Name, plain.Count(j.Unmeasured, "labelled turn"), ifAny(j.Errored, "errored"), ifAny(j.Unmeasured-j.Errored, "skipped")))
		}
	}
}

func (c *Confusion) add(passed, good bool) {
	switch {
	case passed && good:
		c.TruePass++
	case passed:
		c.FalsePass++
	case good:
		c.FalseFail++
	default:
		c.TrueFail++
	}
}

func (c Confusion) total() int { return c.TruePass + c.FalsePass + c.FalseFail + c.TrueFail }

func (c Confusion) agreement() float64 { return float64(c.TruePass+c.TrueFail) / float64(c.total()) }

func (c Confusion) kappa() *float64 {
	return stats.Kappa([][]int{{c.TruePass, c.FalsePass}, {c.FalseFail, c.TrueFail}})
}
