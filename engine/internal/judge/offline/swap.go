package offline

// swapped reports whether a word gave way to another in a passage that is otherwise the same.
// It may be a synonym that is not known here, but a false pass would be worse than a failed paraphrase.
func (c *comparison) swapped(i, j int) bool {
	if c.reference.tokens[i].bound {
		return false
	}
	// Bare answers are short, so that a word or two in common says little.
	shared, enough := 0, 2
	if c.bare {
		enough = 3
	}
	for _, step := range []int{-1, 1} {
		left, right := c.reference.anchor(i, step), c.reply.anchor(j, step)
		switch {
		case left == clauseEnd && right == clauseEnd:
		case left >= 0 && right >= 0 && int(c.reference.tokens[left].partner) == right:
			shared += int(c.reference.tokens[left].run)
		default:
			return false
		}
	}
	return shared >= enough
}

// What anchor may find in place of a token.
const (
	clauseEnd = -1
	tooFar    = -2
)

// anchor is the nearest aligned token on one side.
func (t *text) anchor(from, step int) int {
	const longestSwap = 3
	for n := 1; n <= longestSwap; n++ {
		i := from + n*step
		if i < 0 || i >= len(t.tokens) || t.tokens[i].clause != t.tokens[from].clause {
			return clauseEnd
		}
		if t.tokens[i].aligned() {
			return i
		}
	}
	return tooFar
}

// reversedDirection finds a passage that follows "from" in one text and "to" in the other.
func (c *comparison) reversedDirection() (i, j int, found bool) {
	for i, tok := range c.reference.tokens {
		if j := int(tok.partner); i > 0 && j > 0 {
			switch [2]string{c.reference.tokens[i-1].key, c.reply.tokens[j-1].key} {
			case [2]string{"from", "to"}, [2]string{"to", "from"}:
				return i, j, true
			}
		}
	}
	return 0, 0, false
}
