package eval

import "time"

// SessionStatus is the state of a run.
type SessionStatus string

// A session that stopped early for any reason is interrupted, and can be resumed.
const (
	Running     SessionStatus = "running"
	Interrupted SessionStatus = "interrupted"
	Completed   SessionStatus = "completed"
)

// Header is what a list of sessions shows.
type Header struct {
	ID      string        `json:"id"`
	Name    string        `json:"name"`
	Status  SessionStatus `json:"status"`
	Summary Summary       `json:"summary"`

	StartedAt  time.Time `json:"started_at,omitzero"`
	FinishedAt time.Time `json:"finished_at,omitzero"`
	// StopReason says why an interrupted session stopped, where that is known.
	StopReason string `json:"stop_reason,omitempty"`
	// Baseline is the id of the session that this one was gated against.
	Baseline string `json:"baseline,omitempty"`
	// MinPassRate is the share of conversations that had to pass, where one was asked.
	MinPassRate *float64 `json:"min_pass_rate,omitempty"`
	// Gate is how a finished session fared against its Baseline and its MinPassRate. It is nil if it had neither.
	Gate *GateResult `json:"gate,omitempty"`
	// Commit is the git commit of the suite's folder when the replies were given. Dirty means that tracked files differed from it.
	Commit string `json:"commit,omitempty"`
	Dirty  bool   `json:"dirty,omitempty"`
	// From lists the sessions that this one was rescored, rerun or merged from.
	From []string `json:"from,omitempty"`
	// Rerun means that the scripts of From, or some of them, were played again.
	Rerun bool `json:"rerun,omitempty"`
	// Shard is "I/N" for one part of a larger suite. The store fills it.
	Shard string `json:"shard,omitempty"`
	// Wait is the latest pause for a provider, while the session runs.
	Wait *Wait `json:"wait,omitempty"`
}

// GateResult is the verdict of a session's gate.
type GateResult struct {
	// Status is failed if the bot got worse, errored if that cannot be ruled out, and otherwise passed.
	Status Status `json:"status"`
	Reason string `json:"reason"`
	// Broke counts the scripts with a failure that the baseline does not excuse, and BrokeFirst names the first of them.
	Broke      int              `json:"broke,omitempty"`
	BrokeFirst []ScriptOnTarget `json:"broke_first,omitempty"`
}

// ScriptOnTarget stands for all attempts at a script against a target.
type ScriptOnTarget struct {
	Script string `json:"script"`
	Target string `json:"target"`
}

// Session is one run of a suite.
type Session struct {
	Header
	Suite Suite `json:"suite"`
	// Conversations are in input order, those not started too; confirming attempts come last.
	Conversations []Conversation `json:"conversations"`
}

// Summary counts conversations. Confirming attempts add only to the usage, as they do cost money.
type Summary struct {
	Total   int `json:"total"`
	Passed  int `json:"passed"`
	Failed  int `json:"failed"`
	Errored int `json:"errored"`
	Pending int `json:"pending"`
	// AvgScore is the mean of all measured scores, or nil if no conversation passed or failed.
	AvgScore    *float64 `json:"avg_score"`
	Scores      Tally    `json:"scores"`
	TargetUsage Usage    `json:"target_usage,omitzero"`
	JudgeUsage  Usage    `json:"judge_usage,omitzero"`
	// Unjudged counts the conversations that were opened to be read. Their status is Skipped.
	Unjudged int `json:"unjudged,omitempty"`
}

// Count adds a conversation.
func (s *Summary) Count(o *Outcome) {
	s.TargetUsage = s.TargetUsage.Plus(o.TargetUsage)
	s.JudgeUsage = s.JudgeUsage.Plus(o.JudgeUsage)
	if o.Confirming {
		return
	}
	s.Total++
	switch o.Status {
	case Passed:
		s.Passed++
	case Failed:
		s.Failed++
	case Errored:
		s.Errored++
	case Skipped:
		s.Unjudged++
	default:
		s.Pending++
	}
	s.Scores = s.Scores.Plus(o.Scores)
	s.AvgScore = s.MeanScore()
}

// MeanScore is what AvgScore holds. The few scores of a run in which everything errored would make it look like a pass.
func (s *Summary) MeanScore() *float64 {
	if s.Passed+s.Failed == 0 {
		return nil
	}
	return s.Scores.Mean()
}

// Summarize counts conversations.
func Summarize(conversations []Conversation) Summary {
	var summary Summary
	for i := range conversations {
		outcome := conversations[i].Outcome()
		summary.Count(&outcome)
	}
	return summary
}
