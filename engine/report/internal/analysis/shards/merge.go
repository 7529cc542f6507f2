// Package shards joins the parts of a run that was split across machines.
package shards

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"audition/engine/eval"
	"audition/engine/internal/portable"
	"audition/engine/internal/secret"
)

// Merge checks that the shards are whole and of one suite, and joins them.
func Merge(shards []*eval.Session) (eval.Session, error) {
	if len(shards) == 0 {
		return eval.Session{}, errors.New("there are no shards to merge")
	}
	for _, s := range shards {
		if shard := s.Suite.Shard; shard == nil || shard.Index < 1 || shard.Index > shard.Count || len(shard.Order) != len(s.Suite.Scripts) {
			return eval.Session{}, fmt.Errorf("session %s is not a shard; shards come from `audition run --shard I/N`", s.ID)
		}
	}
	shards = slices.SortedStableFunc(slices.Values(shards), func(a, b *eval.Session) int {
		return cmp.Compare(a.Suite.Shard.Index, b.Suite.Shard.Index)
	})
	if err := checkShards(shards); err != nil {
		return eval.Session{}, err
	}
	merged := eval.Session{Header: mergedHeader(shards), Suite: shards[0].Suite}
	var err error
	if merged.Suite.Scripts, err = mergedScripts(shards); err != nil {
		return eval.Session{}, err
	}
	merged.Suite.Name, merged.Suite.Shard = merged.Name, nil
	for _, s := range shards[1:] {
		merged.Suite.Origin.Masks = secret.JoinMasks(merged.Suite.Origin.Masks, s.Suite.Origin.Masks)
	}
	merged.Conversations = mergedConversations(shards, merged.Suite.Scripts)
	merged.Summary = eval.Summarize(merged.Conversations)
	return merged, nil
}

func shardTitle(s *eval.Session) string {
	return fmt.Sprintf("shard %d/%d (session %s)", s.Suite.Shard.Index, s.Suite.Shard.Count, s.ID)
}

func checkShards(shards []*eval.Session) error {
	var problems []error
	usual := usualShard(shards)
	present := map[int]*eval.Session{}
	for _, s := range shards {
		if difference := shardDifference(s, usual); difference != "" {
			problems = append(problems, fmt.Errorf("%s does not match %s: %s; run every shard from the same files, with the same options",
				shardTitle(s), shardTitle(usual), difference))
		} else if other := present[s.Suite.Shard.Index]; other != nil {
			problems = append(problems, fmt.Errorf("%s is repeated: session %s is that shard too; name one of them", shardTitle(s), other.ID))
		} else if s.Status != eval.Completed || eval.Summarize(s.Conversations).Pending > 0 {
			problems = append(problems, fmt.Errorf("%s is unfinished; finish it with `audition resume %s`", shardTitle(s), s.ID))
		}
		if s.Suite.Shard.Count == usual.Suite.Shard.Count {
			present[s.Suite.Shard.Index] = s
		}
	}
	return errors.Join(append(problems, missingShards(present, usual.Suite.Shard.Count))...)
}

// usualShard is one of the largest group that agree, so that the odd one out gets the blame.
func usualShard(shards []*eval.Session) *eval.Session {
	type kind struct {
		count  int
		digest string
	}
	usual, most, seen := shards[0], 0, map[kind]int{}
	for _, s := range shards {
		k := kind{s.Suite.Shard.Count, s.Suite.Shard.Digest}
		seen[k]++
		if seen[k] > most {
			usual, most = s, seen[k]
		}
	}
	return usual
}

// shardDifference looks at targets and rules afresh, as a rescored shard keeps the digest of its first run.
func shardDifference(a, b *eval.Session) string {
	differ := func(identify func(*eval.Suite) (string, error)) bool {
		x, errX := identify(&a.Suite)
		y, errY := identify(&b.Suite)
		return x != y || errX != nil || errY != nil
	}
	switch {
	case a.Suite.Shard.Count != b.Suite.Shard.Count:
		return "the suite was split into another number of shards"
	case differ(portable.Targets):
		return "the targets differ"
	case differ(portable.Rules):
		return "the judges, checks or attempts differ"
	case a.Suite.Shard.Digest != b.Suite.Shard.Digest:
		return "the scripts differ"
	}
	return ""
}

func missingShards(present map[int]*eval.Session, count int) error {
	const mostNamed = 20
	var named []string
	for index := 1; index <= count && len(named) < mostNamed; index++ {
		if present[index] == nil {
			named = append(named, fmt.Sprintf("%d/%d", index, count))
		}
	}
	if more := count - len(present) - len(named); more > 0 {
		named = append(named, "and "+strconv.Itoa(more)+" more")
	}
	switch len(named) {
	case 0:
		return nil
	case 1:
		return fmt.Errorf("shard %s is missing; give its session too, or run it with --shard %[1]s", named[0])
	}
	return fmt.Errorf("shards %s are missing; give their sessions too", strings.Join(named, ", "))
}

// mergedHeader takes the shards' name, or what their names share: "nightly" of nightly-1 and nightly-2.
func mergedHeader(shards []*eval.Session) eval.Header {
	h := eval.Header{Name: shards[0].Name, Status: eval.Completed, Baseline: shards[0].Baseline}
	for _, s := range shards {
		h.From = append(h.From, s.ID)
		if s.Baseline != h.Baseline {
			h.Baseline = ""
		}
		for !strings.HasPrefix(s.Name, h.Name) {
			h.Name = h.Name[:len(h.Name)-1]
		}
	}
	if h.Name != shards[0].Name {
		h.Name = strings.TrimRightFunc(h.Name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	}
	h.Name = cmp.Or(h.Name, "merged")
	return h
}

func mergedScripts(shards []*eval.Session) ([]eval.Script, error) {
	total := 0
	for _, s := range shards {
		total += len(s.Suite.Scripts)
	}
	scripts, filled := make([]eval.Script, total), make([]bool, total)
	for _, s := range shards {
		for i, place := range s.Suite.Shard.Order {
			if place < 0 || place >= total || filled[place] {
				return nil, fmt.Errorf("%s does not match the others: together they do not hold each script once", shardTitle(s))
			}
			scripts[place], filled[place] = s.Suite.Scripts[i], true
		}
	}
	return scripts, nil
}

func mergedConversations(shards []*eval.Session, scripts []eval.Script) []eval.Conversation {
	places := make(map[string]int, len(scripts))
	for place := range scripts {
		places[scripts[place].ID] = place
	}
	var order []*eval.Conversation
	for _, s := range shards {
		for i := range s.Conversations {
			order = append(order, &s.Conversations[i])
		}
	}
	rank := func(c *eval.Conversation) int {
		if c.Confirming {
			return len(scripts) + places[c.Script]
		}
		return places[c.Script]
	}
	slices.SortStableFunc(order, func(a, b *eval.Conversation) int { return cmp.Compare(rank(a), rank(b)) })
	conversations := make([]eval.Conversation, len(order))
	for i, c := range order {
		conversations[i] = *c
	}
	return conversations
}
