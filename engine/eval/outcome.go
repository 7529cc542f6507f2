package eval

import "slices"

// Outcome is a conversation in brief: what lists, filters and totals need.
type Outcome struct {
	Key
	Status     Status `json:"status"`
	Confirming bool   `json:"confirming,omitempty"`
	// Turns is how many have been sent; a pending conversation with none has not started.
	Turns int `json:"turns,omitempty"`
	// FirstFault is the first failed or errored turn, or 0.
	FirstFault int `json:"first_fault,omitempty"`
	// Faults names the deciding scores that failed or errored, each once.
	Faults []string `json:"faults,omitempty"`
	Split  bool     `json:"split,omitempty"`
	// Worst is the lowest value measured; it means nothing while Scores.Measured is 0.
	Worst       float64  `json:"worst,omitempty"`
	Scores      Tally    `json:"scores,omitzero"`
	Latencies   []Millis `json:"latencies_ms,omitempty"`
	TargetUsage Usage    `json:"target_usage,omitzero"`
	// JudgeUsage includes a simulated user's calls.
	JudgeUsage Usage `json:"judge_usage,omitzero"`
}

// Tally counts deciding scores. Sum adds the values of the measured ones.
type Tally struct {
	Measured int     `json:"measured"`
	Passed   int     `json:"passed"`
	Errored  int     `json:"errored"`
	Skipped  int     `json:"skipped"`
	Sum      float64 `json:"sum"`
}

// Count adds a score, unless it is advisory.
func (t *Tally) Count(score *Score) {
	switch {
	case score.Advisory:
	case score.Measured():
		t.Measured++
		t.Sum += *score.Value
		if score.Status == Passed {
			t.Passed++
		}
	case score.Status == Errored:
		t.Errored++
	case score.Status == Skipped:
		t.Skipped++
	}
}

// Plus returns the sum of both.
func (t Tally) Plus(o Tally) Tally {
	return Tally{t.Measured + o.Measured, t.Passed + o.Passed, t.Errored + o.Errored, t.Skipped + o.Skipped, t.Sum + o.Sum}
}

// Mean is the mean value, or nil if nothing was measured.
func (t Tally) Mean() *float64 {
	if t.Measured == 0 {
		return nil
	}
	return new(t.Sum / float64(t.Measured))
}

// Outcome sums the conversation up.
func (c *Conversation) Outcome() Outcome {
	o := Outcome{Key: c.Key, Status: c.Status, Confirming: c.Confirming, Turns: len(c.Turns), JudgeUsage: c.UserUsage}
	for i := range c.Turns {
		turn := &c.Turns[i]
		o.TargetUsage = o.TargetUsage.Plus(turn.Usage)
		if turn.Answered && turn.Latency > 0 {
			o.Latencies = append(o.Latencies, turn.Latency)
		}
	}
	for turn, score := range c.AllScores() {
		o.JudgeUsage = o.JudgeUsage.Plus(score.Usage)
		o.Split = o.Split || score.Split
		if score.Measured() && (o.Scores.Measured == 0 || *score.Value < o.Worst) {
			o.Worst = *score.Value
		}
		o.Scores.Count(score)
		if score.Advisory || (score.Status != Failed && score.Status != Errored) {
			continue
		}
		if o.FirstFault == 0 {
			o.FirstFault = turn
		}
		if !slices.Contains(o.Faults, score.Name) {
			o.Faults = append(o.Faults, score.Name)
		}
	}
	return o
}
