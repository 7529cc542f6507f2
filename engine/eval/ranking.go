package eval

import "time"

// Ranking holds a judge's verdicts on a session's conversations, compared in pairs.
type Ranking struct {
	Judge string `json:"judge"`
	// Criteria is empty for helpfulness.
	Criteria string    `json:"criteria,omitempty"`
	Pairs    []Pairing `json:"pairs"`
	// LeftOut counts the conversations that were not played to their end, through no fault of the target's replies.
	LeftOut int `json:"left_out"`
	// Walkovers counts, by target, the pairs of which only one side was played to its end.
	Walkovers map[string]Walkovers `json:"walkovers,omitempty"`
	// SessionFinishedAt is as it was when ranked, so that a later resume shows.
	SessionFinishedAt time.Time `json:"session_finished_at,omitzero"`
}

// Walkovers are the pairs that a target won because its rival did not finish, and lost because it did not.
type Walkovers struct {
	Won  int `json:"won"`
	Lost int `json:"lost"`
}

// Pairing compares two targets on one attempt at a script.
type Pairing struct {
	Script  string    `json:"script"`
	Attempt int       `json:"attempt"`
	Targets [2]string `json:"targets"`
	// Verdicts has, at each place, the verdict for which that target was shown first, as A.
	Verdicts [2]PairVerdict `json:"verdicts"`
	// Alike means that the conversations are the same, so that they tie without the judge.
	Alike bool `json:"alike,omitempty"`
}

// PairVerdict is a judge's answer for one order. Without a Winner or an Error, it was not asked.
type PairVerdict struct {
	Winner        string `json:"winner,omitempty"`
	Justification string `json:"justification,omitempty"`
	Error         string `json:"error,omitempty"`
}

// The winners of a PairVerdict.
const (
	WinnerA   = "A"
	WinnerB   = "B"
	WinnerTie = "tie"
)

// Judged reports whether both orders have a verdict.
func (p *Pairing) Judged() bool { return p.Verdicts[0].Winner != "" && p.Verdicts[1].Winner != "" }

// Errored reports whether the judge failed in either order.
func (p *Pairing) Errored() bool { return p.Verdicts[0].Error != "" || p.Verdicts[1].Error != "" }

// preferred is the target that the verdict at a place chose, or "".
func (p *Pairing) preferred(place int) string {
	switch p.Verdicts[place].Winner {
	case WinnerA:
		return p.Targets[place]
	case WinnerB:
		return p.Targets[1-place]
	}
	return ""
}

// ChangedWithOrder reports whether the two verdicts disagree, which makes a tie.
func (p *Pairing) ChangedWithOrder() bool { return p.Judged() && p.preferred(0) != p.preferred(1) }

// Winner is the target that won in both orders, or "".
func (p *Pairing) Winner() string {
	if p.preferred(0) != p.preferred(1) {
		return ""
	}
	return p.preferred(0)
}
