package logs

import (
	"crypto/sha256"
	"encoding/binary"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
)

// Choice says which conversations an import needs, so that the rest are never held.
type Choice struct {
	IDs []string
	// Sample is how many to draw, or 0 for all. The same Seed draws the same ones, in whatever order the logs hold them.
	Sample int
	Seed   int64
	// NameOf gives the id that a conversation gets where its log has none.
	NameOf func(*eval.Script) string
}

func (c *Choice) narrows() bool { return c != nil && (c.Sample > 0 || len(c.IDs) > 0) }

func (c *Choice) wantsSession(hash uint64) bool {
	return c == nil || len(c.IDs) == 0 || slices.ContainsFunc(c.IDs, func(id string) bool { return hashOf(id) == hash })
}

func (c *Choice) wants(e *entry) bool {
	if c == nil || len(c.IDs) == 0 || e.id == "" && e.single || e.responseID != "" {
		return true
	}
	id := e.id
	if id == "" {
		alone := conversationOf(transcriptOf(e.messages), e)
		id = c.NameOf(&alone.Script)
	}
	// A run numbers the conversations that share an id.
	return slices.ContainsFunc(c.IDs, func(wanted string) bool { return wanted == id || strings.HasPrefix(wanted, id+"#") })
}

// group is the entries of one conversation.
type group struct {
	key string
	// rank is its lot in a sample: the lowest are drawn.
	rank    string
	entries []entry
	digests map[string]bool
	size    int
}

type groups struct {
	choice *Choice
	byKey  map[string]*group
	// cutoff is a rank too high to be drawn. It only falls, so a group that is held has all its entries.
	cutoff string
	size   int
}

func digestOf(text string) string {
	digest := sha256.Sum256([]byte(text))
	return string(digest[:16])
}

func hashOf(id string) uint64 { return binary.BigEndian.Uint64([]byte(digestOf(id))) }

// add holds an entry if it may be needed, and reports whether it was there already.
func (all *groups) add(key string, e entry) (repeat bool) {
	g := all.byKey[key]
	if g == nil {
		g = &group{key: key, digests: map[string]bool{}}
		if all.choice != nil && all.choice.Sample > 0 {
			g.rank = digestOf(strconv.FormatInt(all.choice.Seed, 10) + " " + key)
			if all.cutoff != "" && g.rank >= all.cutoff {
				return false
			}
		}
		all.byKey[key] = g
	}
	// A message or a single turn may well have been said twice, but not in the same second or under the same id.
	timed := !e.time.IsZero() && (!e.single || !e.time.Truncate(time.Minute).Equal(e.time))
	if e.trace == "" && (timed || e.ownID || len(e.messages) > 3 || e.single && gjson.Get(e.raw, "id").Exists()) {
		digest := digestOf(e.raw)
		if g.digests[digest] {
			return true
		}
		g.digests[digest] = true
	}
	size := e.size()
	e.raw = ""
	g.entries, g.size, all.size = append(g.entries, e), g.size+size, all.size+size
	all.trim()
	return false
}

// trim drops the groups that can no longer be drawn. It keeps spares, for those that prove duplicates or empty.
func (all *groups) trim() {
	if all.choice == nil || all.choice.Sample == 0 {
		return
	}
	held := 2*min(all.choice.Sample, 1<<28) + 200
	if len(all.byKey) <= held+held/4 {
		return
	}
	dropped := all.ranked()[held:]
	all.cutoff = dropped[0].rank
	for _, g := range dropped {
		delete(all.byKey, g.key)
		all.size -= g.size
	}
}

func (all *groups) ranked() []*group {
	return slices.SortedFunc(maps.Values(all.byKey), func(a, b *group) int { return strings.Compare(a.rank, b.rank) })
}
