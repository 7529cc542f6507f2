package packed

import "audition/engine/eval"

// Outcome is a conversation in brief, with its place and the commit that last changed it.
type Outcome struct {
	Slot     int
	Revision uint64
	eval.Outcome
}

// Outcomes packs a list.
func Outcomes(list []Outcome) []byte {
	w := writer{make([]byte, 0, 96*len(list))}
	for i := range list {
		o := &list[i]
		w.int(o.Slot)
		w.uint(o.Revision)
		w.text(o.Script)
		w.text(o.Target)
		w.int(o.Attempt)
		w.text(string(o.Status))
		w.bool(o.Confirming)
		w.int(o.Turns)
		w.int(o.FirstFault)
		w.texts(o.Faults)
		w.bool(o.Split)
		w.float(o.Worst)
		w.tally(o.Scores)
		w.int(len(o.Latencies))
		for _, latency := range o.Latencies {
			w.float(float64(latency))
		}
		w.usage(o.TargetUsage)
		w.usage(o.JudgeUsage)
	}
	return w.data
}

// AppendOutcomes unpacks a list onto another.
func AppendOutcomes(list []Outcome, data []byte) ([]Outcome, error) {
	r := newReader(data)
	for r.more() {
		list = append(list, Outcome{Slot: r.int(), Revision: r.uint(), Outcome: eval.Outcome{
			Key:         eval.Key{Script: r.text(), Target: r.text(), Attempt: r.int()},
			Status:      eval.Status(r.text()),
			Confirming:  r.bool(),
			Turns:       r.int(),
			FirstFault:  r.int(),
			Faults:      r.texts(),
			Split:       r.bool(),
			Worst:       r.float(),
			Scores:      r.tally(),
			Latencies:   r.latencies(),
			TargetUsage: r.usage(),
			JudgeUsage:  r.usage(),
		}})
	}
	return list, r.err
}

func (w *writer) tally(t eval.Tally) {
	w.int(t.Measured)
	w.int(t.Passed)
	w.int(t.Errored)
	w.int(t.Skipped)
	w.float(t.Sum)
}

func (r *reader) tally() eval.Tally {
	return eval.Tally{Measured: r.int(), Passed: r.int(), Errored: r.int(), Skipped: r.int(), Sum: r.float()}
}

func (r *reader) latencies() []eval.Millis {
	n := r.length()
	if n == 0 {
		return nil
	}
	list := make([]eval.Millis, n)
	for i := range list {
		list[i] = eval.Millis(r.float())
	}
	return list
}

func (w *writer) usage(u eval.Usage) {
	w.int(u.Calls)
	w.int(u.InputTokens)
	w.int(u.OutputTokens)
	w.bool(u.Cost != nil)
	if u.Cost != nil {
		w.float(*u.Cost)
	}
}

func (r *reader) usage() eval.Usage {
	u := eval.Usage{Calls: r.int(), InputTokens: r.int(), OutputTokens: r.int()}
	if r.bool() {
		u.Cost = new(r.float())
	}
	return u
}
