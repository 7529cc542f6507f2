package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"audition/engine/eval"
	"audition/engine/report/internal/analysis/labels"
	"audition/internal/attempts"
	"audition/internal/gate/stats"
	"audition/internal/plain"
	"audition/internal/scoreboard"
	"audition/internal/values"
	"audition/internal/wording"
)

// agreementOf compares the judges who answered the same question about the same turn.
func agreementOf(s *eval.Session) []JudgeAgreement {
	var pairs [][2]string
	tables := make(map[[2]string]*Confusion)
	count := func(a, b *eval.Score) {
		pair := [2]string{a.Name, b.Name}
		if tables[pair] == nil {
			tables[pair] = &Confusion{}
			pairs = append(pairs, pair)
		}
		tables[pair].add(a.Status == eval.Passed, b.Status == eval.Passed)
	}
	labels.EachRivalPair(s, count)
	agreement := []JudgeAgreement{}
	for _, pair := range pairs {
		table := tables[pair]
		agreement = append(agreement, JudgeAgreement{pair[0], pair[1], table.total(), table.agreement(), table.kappa()})
	}
	return agreement
}

const (
	// enoughLabels, with enoughOfEach good and bad ones among them, make figures worth reading.
	enoughLabels = 30
	enoughOfEach = 5

	worstShown = 20
)

// Calibration holds each judge of a session against people's labels.
type Calibration struct {
	Session string `json:"session"`
	// Mode is the category that everything is held against, if one was asked for.
	Mode string `json:"category,omitempty"`
	// Labels counts the labelled turns or, where those are compared, the labelled conversations.
	Labels int `json:"labels"`
	// TooFew means that the figures are too uncertain to act on; Notes says why.
	TooFew bool               `json:"too_few_labels"`
	Judges []JudgeCalibration `json:"judges"`
	// Checks are those that follow rules and ask no judge.
	Checks    []JudgeCalibration `json:"checks"`
	Agreement []JudgeAgreement   `json:"agreement"`
	Notes     []string           `json:"notes"`
}

// JudgeCalibration is how one judge or check agrees with the labels.
type JudgeCalibration struct {
	// Name is the name of its score.
	Name string `json:"name"`
	// Mode is the category that it is held against; empty means every label.
	Mode string `json:"category,omitempty"`
	// Compared counts the labelled turns that it graded, Unmeasured those that it skipped or errored on.
	Compared   int `json:"compared"`
	Unmeasured int `json:"unmeasured"`
	Errored    int `json:"errored"`
	// Undecided counts those of the unmeasured on which the offline judge could not tell. They are not Errored.
	Undecided int `json:"undecided"`

	// Decided is the share of labels that got a verdict. WrongPasses is the share of the bad replies that it passed,
	// and WrongFailures that of the good ones that it failed. Undecided replies count in all three.
	Decided       *float64 `json:"decided"`
	WrongPasses   *float64 `json:"wrong_passes"`
	WrongFailures *float64 `json:"wrong_failures"`
	// Good and Bad count the labels behind those shares.
	Good int `json:"good"`
	Bad  int `json:"bad"`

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

	// Usage is what scores the labelled turns took.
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
	labels.Labelled
	score *eval.Score
}

// Calibrate compares a session's judges and checks with labels. A stored label of a turn replaces one from its rows file,
// and a later one an earlier one. A check that is named after a category is held against that failure mode alone.
// If mode names a category, every judge and check is held against that one, conversation by conversation.
func Calibrate(s *eval.Session, given []eval.Label, mode string) Calibration {
	turns, conversations := labels.Turns(s, given), labels.Conversations(s, given, mode)
	c := Calibration{
		Session: s.ID, Mode: mode, Labels: len(turns), Judges: []JudgeCalibration{}, Checks: []JudgeCalibration{},
		Agreement: agreementOf(s), Notes: []string{},
	}
	if mode != "" || len(turns) == 0 {
		c.Labels = len(conversations)
	}
	for _, first := range firstScores(s) {
		against := mode
		if mode == "" && slices.ContainsFunc(given, func(l eval.Label) bool { return l.Shows(first.name) }) {
			against = first.name
		}
		var grades []grade
		if against == "" {
			grades = turnGrades(turns, first.name)
		}
		if against != mode {
			grades = conversationGrades(labels.Conversations(s, given, against), first.name)
		} else if len(grades) == 0 {
			grades = conversationGrades(conversations, first.name)
		}
		j := calibrateJudge(first.name, grades)
		j.Mode = against
		switch {
		case first.judged && len(grades) > 0:
			c.Judges = append(c.Judges, j)
		case j.Compared > 0:
			c.Checks = append(c.Checks, j)
		}
	}
	c.noteDoubts()
	return c
}

// All lists the judges, then the checks.
func (c *Calibration) All() []JudgeCalibration { return slices.Concat(c.Judges, c.Checks) }

type scoreName struct {
	name   string
	judged bool
}

// firstScores names a session's scores in the order in which they first appear.
func firstScores(s *eval.Session) (names []scoreName) {
	seen := map[string]bool{}
	for i := range s.Conversations {
		c := &s.Conversations[i]
		for turn, score := range c.AllScores() {
			if !seen[score.Name] && score.Status != eval.Skipped {
				seen[score.Name] = true
				names = append(names, scoreName{score.Name, attempts.IsJudged(score, attempts.ScoresAt(c, turn))})
			}
		}
	}
	return names
}

func turnGrades(turns []labels.Labelled, name string) (grades []grade) {
	for _, l := range turns {
		for i := range l.Turn.Scores {
			if l.Turn.Scores[i].Name == name {
				grades = append(grades, grade{l, &l.Turn.Scores[i]})
			}
		}
	}
	return grades
}

func conversationGrades(conversations []labels.Labelled, name string) (grades []grade) {
	for _, l := range conversations {
		turn, score := l.Conversation.WorstScore(name)
		if score == nil {
			continue
		}
		if score.Status == eval.Failed && l.Good() && turn != eval.WholeConversation {
			l.Ref.Turn, l.Turn = turn, &l.Conversation.Turns[turn-1]
		}
		grades = append(grades, grade{l, score})
	}
	return grades
}

func calibrateJudge(name string, grades []grade) JudgeCalibration {
	j := JudgeCalibration{Name: name, Usage: eval.Usage{Cost: new(0.0)}, Disagreements: []Disagreement{}}
	var scores, labelled []float64
	for _, g := range grades {
		j.Usage = j.Usage.Plus(g.score.Usage)
		undecided := g.score.Cause == eval.CauseUndecided
		compared := g.score.Value != nil && attempts.Decided(g.score.Status)
		if undecided || compared {
			j.Good += values.OneIf(g.Good())
			j.Bad += values.OneIf(!g.Good())
		}
		if !compared {
			j.Unmeasured++
			j.Undecided += values.OneIf(undecided)
			j.Errored += values.OneIf(g.score.Status != eval.Skipped && !undecided)
			continue
		}
		j.Threshold = cmp.Or(j.Threshold, g.score.Threshold)
		scores = append(scores, *g.score.Value)
		labelled = append(labelled, g.Label)
		passed := g.score.Status == eval.Passed
		j.Confusion.add(passed, g.Good())
		if passed != g.Good() {
			j.Disagreements = append(j.Disagreements, Disagreement{
				g.Ref, g.Label, *g.score.Value, g.score.Status, g.score.Reason, g.Turn.UserMessage, g.Turn.Text, g.Turn.ReferenceReply,
			})
		}
	}
	j.Compared = len(scores)
	j.Decided = share(j.Compared, j.Good+j.Bad)
	j.WrongPasses, j.WrongFailures = share(j.Confusion.FalsePass, j.Bad), share(j.Confusion.FalseFail, j.Good)
	if j.Compared == 0 {
		return j
	}
	accuracy := j.Confusion.agreement()
	j.Accuracy, j.Interval = &accuracy, scoreboard.IntervalOf(accuracy, j.Compared)
	j.Kappa, j.Spearman = j.Confusion.kappa(), stats.Spearman(scores, labelled)
	if j.Threshold != nil && grades[0].score.Judge != eval.Offline { // no threshold moves its verdicts
		best, agreed := labels.BestThreshold(scores, labelled, *j.Threshold)
		j.BestThreshold, j.BestAccuracy = &best, new(float64(agreed)/float64(j.Compared))
	}
	slices.SortStableFunc(j.Disagreements, func(a, b Disagreement) int {
		return cmp.Compare(math.Abs(b.Label-b.Value), math.Abs(a.Label-a.Value))
	})
	j.Disagreements = j.Disagreements[:min(len(j.Disagreements), worstShown)]
	return j
}

func share(part, whole int) *float64 {
	if whole == 0 {
		return nil
	}
	return new(float64(part) / float64(whole))
}

func (c *Calibration) noteDoubts() {
	switch {
	case c.Labels == 0:
		c.TooFew = true
		c.Notes = append(c.Notes, "too few labels: no turn of this session has one. Label some in the session or through `audition queue`, or give rows with a label column.")
	case len(c.All()) == 0:
		c.Notes = append(c.Notes, "no judge or check graded the labelled turns.")
	}
	doubted := c.Judges
	if len(doubted) == 0 {
		doubted = c.Checks
	}
	for _, j := range doubted {
		if j.Good+j.Bad < enoughLabels || min(j.Good, j.Bad) < enoughOfEach {
			c.TooFew = true
			c.Notes = append(c.Notes, fmt.Sprintf("too few labels to trust the figures of %s: %d good and %d bad. Label at least %d, with %d or more of each kind.",
				j.Name, j.Good, j.Bad, enoughLabels, enoughOfEach))
		}
		if left := j.Unmeasured - j.Undecided; left > 0 {
			c.Notes = append(c.Notes, fmt.Sprintf("the figures of %s leave out %s%s%s.",
				j.Name, plain.Count(left, "labelled turn"), wording.IfAny(j.Errored, "errored"), wording.IfAny(left-j.Errored, "skipped")))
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
