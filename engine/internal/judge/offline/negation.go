package offline

import "slices"

// negationReach is how many meaningful tokens a negator governs.
const negationReach = 2

// scopeNegators marks what is negated: the words after a negator or, if its clause ends with it, those before.
func (t *text) scopeNegators() {
	t.negative = make(map[int32]bool)
	var conjoined int32
	for i := range t.tokens {
		if conjunctions[t.tokens[i].key] {
			conjoined++
		}
		t.tokens[i].clause += conjoined
	}
	for i := range t.tokens {
		if t.tokens[i].kind != negator || (i+1 < len(t.tokens) && t.tokens[i+1].key == "only") {
			continue
		}
		t.negative[t.tokens[i].clause] = true
		if t.negate(i, 1) == 0 && t.negate(i, -1) == 0 && i > 0 && t.tokens[i-1].clause == t.tokens[i].clause {
			t.tokens[i-1].negated = true
		}
	}
}

// negate marks meaningful tokens on one side of a negator, and counts them.
func (t *text) negate(at, step int) (marked int) {
	for i := at + step; i >= 0 && i < len(t.tokens) && marked < negationReach; i += step {
		tok := &t.tokens[i]
		if tok.clause != t.tokens[at].clause || tok.kind == negator {
			break
		}
		if tok.meaningful() {
			tok.negated = true
			marked++
		}
	}
	return marked
}

// opensWithDenial reports whether the first sentence has a negator.
func (t *text) opensWithDenial() bool {
	const longestOpening = 30
	for i, tok := range t.tokens[:min(len(t.tokens), longestOpening)] {
		if tok.opening && i > 0 {
			break
		}
		if tok.kind == negator {
			return true
		}
	}
	return false
}

type polarity struct {
	key      string
	negative bool
}

// flippedNegation finds a word that one text denies and the other affirms.
func (c *comparison) flippedNegation() (i, j int, found bool) {
	// A word that the reply has once more, the right way round, was merely aligned with the wrong mention.
	spare := make(map[polarity]bool)
	for _, tok := range c.reply.tokens {
		if !tok.aligned() && c.inReference[tok.key] {
			spare[polarity{tok.key, tok.negated}] = true
		}
	}
	i = slices.IndexFunc(c.reference.tokens, func(tok token) bool {
		if !tok.aligned() || spare[polarity{tok.key, tok.negated}] {
			return false
		}
		partner := c.reply.tokens[tok.partner]
		return (tok.negated && !c.reply.negative[partner.clause]) || (partner.negated && !c.reference.negative[tok.clause])
	})
	if i < 0 {
		return 0, 0, false
	}
	return i, int(c.reference.tokens[i].partner), true
}
