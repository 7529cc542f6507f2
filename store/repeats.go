package store

import (
	"iter"
	"slices"

	"audition/engine/eval"
	"audition/store/internal/delta"
)

// textRef names a bulky text of a conversation: its turn, and its place in that turn's texts.
type textRef struct {
	Turn  int `json:"turn"`
	Place int `json:"place"`
}

// repeat stands in for a text that mostly repeats an earlier one.
type repeat struct {
	Place int     `json:"place"`
	Base  textRef `json:"base"`
	delta.Delta
}

// link says which earlier text one of a turn's texts is likely to repeat.
type link struct {
	place int
	base  textRef
	// source holds the base. It shows when the base has changed, so that the turn must be written again.
	source eval.TraceText
}

// text returns a request, a response or a prompt by its place.
// Each exchange takes two places, and then each score one.
func (t *turnTraces) text(place int) (text eval.TraceText, found bool) {
	score := place - 2*len(t.Exchanges)
	switch {
	case place < 0 || score >= len(t.Scores):
		return text, false
	case score < 0 && place%2 == 0:
		return t.Exchanges[place/2].Request(), true
	case score < 0:
		return t.Exchanges[place/2].Response(), true
	case t.Scores[score] != nil:
		return t.Scores[score].Question(), true
	}
	return text, false
}

// texts yields the turn's texts with their places.
func (t *turnTraces) texts() iter.Seq2[int, eval.TraceText] {
	return func(yield func(int, eval.TraceText) bool) {
		for place := range 2*len(t.Exchanges) + len(t.Scores) {
			text, found := t.text(place)
			if found && !yield(place, text) {
				return
			}
		}
	}
}

// series is the texts that continue one another: the requests or the responses of one URL, or the prompts of one score.
type series struct{ kind, name string }

// linkRepeats links each long text to the last of its series, or else to the last of its kind.
func linkRepeats(c *eval.Conversation, traces []turnTraces) {
	if len(c.Turns) == 1 && len(c.Turns[0].Exchanges) <= 1 {
		return
	}
	last := map[series]link{}
	for turn := 1; turn < len(traces); turn++ {
		t := &traces[turn]
		for place, text := range t.texts() {
			if text.Len() < delta.MinLength {
				continue
			}
			own := t.seriesAt(place, c.Turns[turn-1].Scores)
			earlier, found := last[own]
			if !found {
				earlier, found = last[series{kind: own.kind}]
			}
			if found {
				earlier.place = place
				t.links = append(t.links, earlier)
			}
			last[own] = link{base: textRef{turn, place}, source: text}
			last[series{kind: own.kind}] = last[own]
		}
	}
}

func (t *turnTraces) seriesAt(place int, scores []eval.Score) series {
	score := place - 2*len(t.Exchanges)
	switch {
	case score >= 0:
		return series{"prompt", scores[score].Name}
	case place%2 == 0:
		return series{"request", t.Exchanges[place/2].URL}
	}
	return series{"response", t.Exchanges[place/2].URL}
}

// shortened returns the turn as it is stored: with Repeats in place of its linked texts, and nothing folded.
func (t *turnTraces) shortened() *turnTraces {
	short := &turnTraces{Exchanges: slices.Clone(t.Exchanges), Scores: slices.Clone(t.Scores)}
	for i, trace := range short.Scores {
		if trace != nil {
			short.Scores[i] = new(*trace)
		}
	}
	for _, l := range t.links {
		text, _ := short.text(l.place)
		d, saves := delta.Make(l.source.String(), text.String())
		if saves {
			short.Repeats = append(short.Repeats, repeat{l.place, l.base, d})
			text.Set("")
		}
	}
	for _, text := range short.texts() {
		text.Unfold()
	}
	return short
}

// restoreRepeats undoes shortened for all of a conversation's turns, in place. It leaves long texts folded.
func restoreRepeats(traces []turnTraces) error {
	for turn := range traces {
		for _, r := range traces[turn].Repeats {
			if r.Base.Turn < 0 || r.Base.Turn > turn {
				return delta.ErrMisfit
			}
			text, hasText := traces[turn].text(r.Place)
			base, hasBase := traces[r.Base.Turn].text(r.Base.Place)
			if !hasText || !hasBase {
				return delta.ErrMisfit
			}
			whole, err := r.Apply(base.String())
			if err != nil {
				return err
			}
			text.Set(whole)
			text.Fold()
		}
		for _, text := range traces[turn].texts() {
			text.Fold()
		}
	}
	return nil
}
