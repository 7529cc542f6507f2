package store

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"audition/engine/eval"
	"audition/store/internal/boltfile"
	"audition/store/internal/packed"
)

// The formats that this program writes, and the newest that it reads, in files and in repositories.
const (
	sessionFormat = 3
	reviewFormat  = 1
)

// The buckets of a session file, and the keys of its meta bucket. docs/reference/storage.md describes them.
const (
	metaBucket          = "meta"
	suiteBucket         = "suite"
	scriptsBucket       = "scripts"
	outcomesBucket      = "outcomes"
	conversationsBucket = "conversations"
	tracesBucket        = "traces"
	sealsBucket         = "seals"

	headerKey   = "header"
	progressKey = "progress"
	outlineKey  = "outline"
	indexKey    = "index"

	scriptsPerChunk  = 64
	outcomesPerChunk = 256
)

// progress says how far a session has come, and what each commit changed.
type progress struct {
	Revision uint64 `json:"revision"`
	// Stored counts the conversations that have started, and Traces the records of traces, so that a loss is noticed.
	Stored int `json:"stored"`
	Traces int `json:"traces"`
	// Chunks holds the revision that last changed each chunk of outcomes, or 0.
	Chunks []uint64 `json:"chunks"`
}

func readProgress(tx *boltfile.Tx) (p progress, err error) {
	err = tx.Need(metaBucket, []byte(progressKey), &p)
	return p, err
}

// readChunk appends a chunk's outcomes, which are in the order of their slots.
func readChunk(tx *boltfile.Tx, list []packed.Outcome, chunk int) ([]packed.Outcome, error) {
	data, err := tx.Bytes(outcomesBucket, boltfile.Key(chunk))
	if err != nil {
		return nil, err
	}
	if list, err = packed.AppendOutcomes(list, data); err != nil {
		return nil, tx.File.Damaged(err)
	}
	return list, nil
}

// plan numbers conversations. The planned ones take the slots from 0 to size
// in input order; any others, such as confirming attempts, follow as they come.
type plan struct {
	outline eval.Suite
	scripts map[string]plannedScript
	size    int
	// growth is how often the suite had grown when this was read.
	growth int
}

type plannedScript struct{ position, firstSlot, rules int32 }

func newPlan(outline eval.Suite, index []packed.Script) (*plan, error) {
	p := &plan{outline: outline, scripts: make(map[string]plannedScript, len(index))}
	for i := range index {
		script := &index[i]
		p.scripts[script.ID] = plannedScript{int32(i), int32(p.size), int32(script.Rules)}
		if len(p.scripts) <= i {
			return nil, fmt.Errorf("two scripts have the id %q", script.ID)
		}
		rules := p.rules(script.Rules)
		for t := range outline.Targets {
			if rules.Plays(outline.Targets[t].Name) {
				p.size += max(rules.Attempts, 1)
			}
		}
	}
	return p, nil
}

func (p *plan) rules(index int) eval.Rules { return p.outline.RulesFor(&eval.Script{Rules: index}) }

// slot returns the slot of a planned conversation.
func (p *plan) slot(key eval.Key) (int, bool) {
	script, known := p.scripts[key.Script]
	rules := p.rules(int(script.rules))
	attempts := max(rules.Attempts, 1)
	if !known || key.Attempt < 1 || key.Attempt > attempts {
		return 0, false
	}
	slot := int(script.firstSlot)
	for t := range p.outline.Targets {
		name := p.outline.Targets[t].Name
		if !rules.Plays(name) {
			continue
		}
		if name == key.Target {
			return slot + key.Attempt - 1, true
		}
		slot += attempts
	}
	return 0, false
}

// keys gives each planned conversation with its slot, in no order.
func (p *plan) keys() iter.Seq2[int, eval.Key] {
	return func(yield func(int, eval.Key) bool) {
		one := p.outline
		one.Scripts = make([]eval.Script, 1)
		for id, script := range p.scripts {
			one.Scripts[0].ID, one.Scripts[0].Rules = id, int(script.rules)
			slot := int(script.firstSlot)
			for key := range one.Plan() {
				if !yield(slot, key) {
					return
				}
				slot++
			}
		}
	}
}

// extras returns the slots of the stored conversations that were not planned.
func (p *plan) extras(tx *boltfile.Tx) (map[eval.Key]int, error) {
	progress, err := readProgress(tx)
	if err != nil {
		return nil, err
	}
	extras := map[eval.Key]int{}
	for chunk := p.size / outcomesPerChunk; chunk < len(progress.Chunks); chunk++ {
		outcomes, err := readChunk(tx, nil, chunk)
		if err != nil {
			return nil, err
		}
		for i := range outcomes {
			if outcomes[i].Slot >= p.size {
				extras[outcomes[i].Key] = outcomes[i].Slot
			}
		}
	}
	return extras, nil
}

// compare puts keys in input order.
func (p *plan) compare(a, b eval.Key) int {
	target := func(key eval.Key) int {
		return slices.IndexFunc(p.outline.Targets, func(t eval.TargetSpec) bool { return t.Name == key.Target })
	}
	return cmp.Or(
		cmp.Compare(p.scripts[a.Script].position, p.scripts[b.Script].position),
		cmp.Compare(target(a), target(b)),
		cmp.Compare(a.Attempt, b.Attempt),
	)
}
