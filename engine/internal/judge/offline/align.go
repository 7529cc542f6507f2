package offline

// comparison is a reference and a reply, aligned.
type comparison struct {
	reference, reply     *text
	inReference, inReply vocabulary
	// asked holds the words of the user's message.
	asked vocabulary
	// bare means that the reference is an answer such as a name or a date, not a sentence.
	bare bool
}

func compare(message, reference, reply string) *comparison {
	c := &comparison{reference: read(reference), reply: read(reply)}
	c.bare = c.reference.isBareAnswer()
	c.reference.joinCompounds(c.reply.vocabulary())
	c.reply.joinCompounds(c.reference.vocabulary())
	c.reference.splitNegatives(c.reply.vocabulary())
	c.inReference = c.reference.vocabulary()
	c.reply.splitNegatives(c.inReference)
	forms := thesaurusOf(c.reference)
	forms.respell(c.reply)
	c.inReply = c.reply.vocabulary()

	question := read(message)
	forms.respell(question)
	c.asked = question.vocabulary()

	c.reference.scopeNegators()
	c.reply.scopeNegators()
	c.align()
	return c
}

const longestSeed = 4

type seed [longestSeed]string

// align pairs tokens one to one, longer shared passages first, wherever they stand.
// Unlike a diff it allows for another order, and takes linear time.
func (c *comparison) align() {
	for size := longestSeed; size >= 1; size-- {
		places := make(map[seed][]int)
		for i := range c.reference.tokens {
			if s, free := c.reference.seedAt(i, size); free {
				places[s] = nil
			}
		}
		for j := range c.reply.tokens {
			if !c.inReference[c.reply.tokens[j].key] {
				continue
			}
			if s, free := c.reply.seedAt(j, size); free {
				if found, wanted := places[s]; wanted {
					places[s] = append(found, j)
				}
			}
		}
		for i := range c.reference.tokens {
			c.alignSeed(i, size, places)
		}
	}
}

func (c *comparison) alignSeed(i, size int, places map[seed][]int) {
	s, free := c.reference.seedAt(i, size)
	if !free {
		return
	}
	for len(places[s]) > 0 {
		j := places[s][0]
		places[s] = places[s][1:]
		if _, free := c.reply.seedAt(j, size); free {
			c.alignPassage(i, j)
			return
		}
	}
}

// seedAt returns the keys from a place on, if none of those tokens is aligned yet.
func (t *text) seedAt(start, size int) (s seed, free bool) {
	if start+size > len(t.tokens) || (size == 1 && t.tokens[start].bound) {
		return s, false
	}
	for n := range size {
		if t.tokens[start+n].aligned() {
			return s, false
		}
		s[n] = t.tokens[start+n].key
	}
	return s, true
}

func (c *comparison) alignPassage(i, j int) {
	left, right := c.reference.tokens[i:], c.reply.tokens[j:]
	run := 0
	for run < min(len(left), len(right)) && left[run].key == right[run].key && !left[run].aligned() && !right[run].aligned() {
		run++
	}
	for n := range run {
		left[n].partner, left[n].run = int32(j+n), int32(run)
		right[n].partner, right[n].run = int32(i+n), int32(run)
	}
}

// inPlaceOf lists the reply's tokens that stand where a token of the reference would, going by its neighbours.
func (c *comparison) inPlaceOf(i int) []int {
	var places []int
	for _, step := range []int{-1, 1} {
		n := i + step
		if n < 0 || n >= len(c.reference.tokens) {
			continue
		}
		neighbour := &c.reference.tokens[n]
		if !neighbour.aligned() || (!neighbour.meaningful() && neighbour.run == 1) {
			continue
		}
		if j := int(neighbour.partner) - step; j >= 0 && j < len(c.reply.tokens) {
			places = append(places, j)
		}
	}
	return places
}
