package app

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"audition/engine"
	"audition/engine/eval"
	"audition/engine/report"
	"audition/store"
)

// Merge says which shards to join.
type Merge struct {
	// Shards are sessions, or one name that stands for all the shards that have it.
	Shards []string
	// Name is the merged session's; empty means the shards'.
	Name string
	// Remote, or naming a Repository, takes the shards from there even if they are here too.
	Remote     bool
	Repository string
}

// Merge joins shards into a new session, and holds that against the gate. If shards were pulled, it is pushed.
func (a *App) Merge(ctx context.Context, merge Merge, gate *Gate) (*store.Session, Result, error) {
	if err := a.prepareGate(gate, nil); err != nil {
		return nil, Result{}, err
	}
	source := shardSource{App: a, repository: merge.Repository}
	defer source.close()
	shards, err := source.find(ctx, merge.Shards, merge.Remote || merge.Repository != "")
	if err != nil {
		return nil, Result{}, err
	}
	for _, shard := range shards {
		outline, err := shard.Outline()
		err = cmp.Or(err, refuseOverwrite(&outline, gate.Reports...))
		if err != nil {
			return nil, Result{}, err
		}
	}
	merged, err := a.storeMerged(shards, merge.Name, gate)
	if err != nil {
		return nil, Result{}, err
	}
	verdict, err := judgeMerged(merged, gate)
	if err != nil {
		return nil, Result{}, err
	}
	source.pushBack(ctx, merged)
	reportsErr := a.writeReports(gate, merged, verdict.comparison)
	result, err := a.resultOf(merged, gate, verdict)
	if err != nil {
		return nil, Result{}, err
	}
	result.Outcome = cmp.Or(reportsErr, result.Outcome)
	return merged, result, nil
}

func judgeMerged(merged *store.Session, gate *Gate) (gateVerdict, error) {
	w, err := merged.Resume()
	if err != nil {
		return gateVerdict{}, err
	}
	verdict := gate.judge(w, true)
	return verdict, w.Close(eval.Completed, "")
}

// shardSource finds shards here or, once remote is set, in the repository.
type shardSource struct {
	*App
	repository string
	remote     *store.Remote
}

func (s *shardSource) close() {
	if s.remote != nil {
		_ = s.remote.Close()
	}
}

func (s *shardSource) find(ctx context.Context, refs []string, remoteOnly bool) ([]*store.Session, error) {
	var notHere error
	if !remoteOnly {
		shards, err := findShards(refs, s.store.List, s.store.Find)
		if !errors.Is(err, store.ErrNotFound) || slices.ContainsFunc(refs, isSessionPath) {
			return shards, err
		}
		notHere = err
	}
	var err error
	s.remote, err = s.connectToRead(ctx, s.repository)
	if errors.Is(err, errNoRepository) {
		return nil, cmp.Or(notHere, err)
	} else if err != nil {
		return nil, errors.Join(notHere, err)
	}
	return findShards(refs, func() ([]store.Listing, error) { return s.remote.List(ctx) }, func(ref string) (*store.Session, error) {
		if isSessionPath(ref) {
			return s.store.Find(ref)
		}
		session, err := s.remote.Pull(ctx, ref)
		if errors.Is(err, store.ErrNotFound) && !remoteOnly {
			if here, hereErr := s.store.Find(ref); hereErr == nil {
				return here, nil
			}
		}
		return session, err
	})
}

func isSessionPath(ref string) bool {
	info, err := os.Stat(ref)
	return strings.HasSuffix(ref, ".db") || (err == nil && !info.IsDir())
}

func (s *shardSource) pushBack(ctx context.Context, merged *store.Session) {
	if s.remote != nil {
		s.noticePush(merged, Transfer{Repository: s.remote.String()}, s.remote.Push(ctx, merged))
	}
}

func findShards(refs []string, list func() ([]store.Listing, error), find func(string) (*store.Session, error)) ([]*store.Session, error) {
	if len(refs) == 1 {
		listings, err := list()
		if err != nil {
			return nil, err
		}
		if ids := shardsNamed(listings, refs[0]); len(ids) > 0 {
			refs = ids
		}
	}
	shards := make([]*store.Session, len(refs))
	for i, ref := range refs {
		var err error
		shards[i], err = find(ref)
		if err != nil {
			return nil, err
		}
	}
	return shards, nil
}

// shardsNamed leaves out an unfinished shard that was run again later, unless it saw more failures. Two copies
// that are both kept make the merge refuse, so that the user names the one that counts.
func shardsNamed(listings []store.Listing, name string) (ids []string) {
	listings = slices.DeleteFunc(listings, func(l store.Listing) bool { return l.Name != name || l.Shard == "" })
	for i, shard := range listings {
		redone := slices.ContainsFunc(listings[:i], func(newer store.Listing) bool {
			return newer.Shard == shard.Shard && newer.Summary.Failed >= shard.Summary.Failed
		})
		if shard.Status == eval.Completed || !redone {
			ids = append(ids, shard.ID)
		}
	}
	return ids
}

func (a *App) storeMerged(shards []*store.Session, name string, g *Gate) (*store.Session, error) {
	loaded, trusted := make([]*eval.Session, len(shards)), true
	for i, shard := range shards {
		session, err := shard.LoadFolded()
		if err != nil {
			return nil, err
		}
		loaded[i], trusted = &session, trusted && a.store.Trusted(shard)
	}
	merged, err := report.Merge(loaded)
	if err != nil {
		return nil, err
	}
	if merged.Baseline != "" && g.baseline == nil {
		a.notice("The shards were gated against %s; give --baseline to gate the whole run likewise.", merged.Baseline)
	}
	merged.Name, merged.Baseline, merged.MinPassRate = cmp.Or(name, merged.Name), g.baselineID, g.MinPassRate
	merged.Gate = nil
	merged.StartedAt = time.Now().UTC()
	merged.FinishedAt, merged.Suite.Name = merged.StartedAt, merged.Name
	merged.Suite.Origin.Flags = slices.DeleteFunc(merged.Suite.Origin.Flags, func(word string) bool { return strings.HasPrefix(word, "--shard=") })
	merged.Suite.Lent = nil // together the shards must prove what a whole run would
	a.lendIfNarrowed(&merged.Suite, g)
	engine.SettleMerged(&merged)
	stored, err := a.store.Import(merged)
	if err != nil || !trusted {
		return stored, err
	}
	return stored, a.store.Trust(stored)
}
