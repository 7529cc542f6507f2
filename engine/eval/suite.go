package eval

import (
	"iter"
	"os"
	"slices"
)

// Suite is everything that one run needs. It names secrets but never holds them.
type Suite struct {
	Name    string       `json:"name" holds:"text"`
	Targets []TargetSpec `json:"targets"`
	Scripts []Script     `json:"scripts,omitempty"`
	// Rules has one entry for each suite file that went into the run.
	Rules []Rules `json:"rules"`

	// Concurrency bounds the conversations in play, JudgeConcurrency the turns being judged.
	Concurrency      int `json:"concurrency,omitempty"`
	JudgeConcurrency int `json:"judge_concurrency,omitempty"`
	// RateLimits gives requests per minute by provider.
	RateLimits map[string]float64 `json:"rate_limits,omitempty" holds:"text"`

	// Lookups are the results that imported scripts lend each other. They stay when a filter takes their script away.
	Lookups map[string][]ToolResult `json:"lookups,omitempty" holds:"text"`

	Repository *Repository `json:"repository,omitempty"`
	Shard      *Shard      `json:"shard,omitempty" holds:"keyword"`
	Origin     Origin      `json:"origin,omitzero"`
	// Exploration is set in a session of explore.
	Exploration *Exploration `json:"exploration,omitempty"`
	// Lent is what each target showed in earlier sessions, as proof for a run that plays only some of the scripts.
	Lent map[string]Sight `json:"lent_proof,omitempty" holds:"text"`

	// Env resolves ${NAME}. Nil means the process's environment.
	Env func(name string) (string, bool) `json:"-"`
}

// Rules says how a group of scripts is played and scored.
type Rules struct {
	// Targets names the targets that play these scripts; empty means all.
	Targets  []string `json:"targets,omitempty" holds:"text"`
	Attempts int      `json:"attempts,omitempty"`

	// Judges grade each reply against its reference, and serve the judged checks.
	Judges []Model `json:"judges,omitempty" role:"judge"`
	// Threshold is the judges' pass mark from 0 to 1; nil means 0.6.
	Threshold *float64 `json:"threshold,omitempty"`
	// SkipReference keeps the judges for judged checks only.
	SkipReference bool `json:"skip_reference,omitempty"`
	// SkipMetadata leaves reference metadata unscored.
	SkipMetadata bool `json:"skip_metadata,omitempty"`
	// ErrorUnseen errors the scores of reference metadata or a guardrail flag that no target shows, instead of refusing the suite.
	ErrorUnseen bool `json:"error_unseen,omitempty"`
	// Metrics maps a metadata field, by dotted path or last name, to its metric.
	Metrics map[string]FieldMetric `json:"metrics,omitempty" holds:"text"`
	// Checks apply to every turn, and ConversationChecks once to every conversation, before a script's own.
	Checks             []CheckSpec `json:"checks,omitempty"`
	ConversationChecks []CheckSpec `json:"conversation_checks,omitempty"`

	UserModel *Model `json:"user_model,omitempty" role:"user model"`
	Embedder  *Model `json:"embedder,omitempty" role:"embedder"`
}

// Origin says where a suite came from, so that it can be read again.
type Origin struct {
	// Name is the name that the files give the suite, whatever the session is called.
	Name string `json:"name,omitempty" holds:"text"`
	// Inputs are the files that the user named, and Files all that were read, as absolute paths.
	Inputs []string `json:"inputs,omitempty" holds:"file"`
	Files  []string `json:"files,omitempty" holds:"file"`
	// Flags are the command line's choices that shaped the suite, such as --judge=offline.
	Flags []string `json:"flags,omitempty" holds:"text"`
	// EnvFiles are the .env files in use; the first that sets a name wins.
	EnvFiles []string  `json:"env_files,omitempty" holds:"file"`
	Literals []Literal `json:"literals,omitempty" holds:"text"`
	// Masks lists the secrets that were taken out of a stored suite, and are yet to be put back.
	Masks []Mask `json:"masks,omitempty" holds:"keyword"`
}

// Mask stands for a secret that was spelt out in a suite, a script or a log.
type Mask struct {
	// Label is the text in its place.
	Label string `json:"label"`
	// Variable is the one that holds the secret. Without one, it is read again from the suite's files.
	Variable string `json:"variable,omitempty"`
	// Checksum tells whether the secret is still the same. It is empty if it cannot be put back as it was written.
	Checksum string `json:"checksum,omitempty"`
}

// Literal is a secret that was typed into a file. The suite refers to it as
// ${Name}, and its value is read again from File when needed.
type Literal struct {
	Name string `json:"name"`
	File string `json:"file"`
	// Path holds the keys and list indexes that lead to the value.
	Path []string `json:"path"`
	// InURL means that the secret is the password of the URL at Path.
	InURL bool `json:"in_url,omitempty"`
	// Parameter, if set, is the name under which the secret stands in the query of the URL at Path.
	Parameter string `json:"parameter,omitempty"`
}

// Repository is a shared place for finished sessions.
type Repository struct {
	// Type is FILESYSTEM, MONGODB or FIRESTORE.
	Type     string `json:"type" holds:"keyword"`
	BasePath string `json:"base_path,omitempty" holds:"text"`
	// URI may hold ${NAME}.
	URI          string `json:"uri,omitempty" holds:"address"`
	ProjectID    string `json:"project_id,omitempty" holds:"text"`
	DatabaseName string `json:"database_name,omitempty" holds:"text"`
}

// Shard marks a suite as one part of a larger one.
type Shard struct {
	// Index counts from 1.
	Index int `json:"index"`
	Count int `json:"count"`
	// Digest identifies the whole suite.
	Digest string `json:"digest"`
	// Order gives each script's place in the whole suite.
	Order []int `json:"order"`
}

// Lookup resolves a variable.
func (s *Suite) Lookup(name string) (string, bool) {
	if s.Env == nil {
		return os.LookupEnv(name)
	}
	return s.Env(name)
}

// RulesFor returns the rules that a script follows.
func (s *Suite) RulesFor(script *Script) Rules {
	if script.Rules < 0 || script.Rules >= len(s.Rules) {
		return Rules{}
	}
	return s.Rules[script.Rules]
}

// Plays reports whether scripts under these rules are played against a target.
func (r Rules) Plays(target string) bool {
	return len(r.Targets) == 0 || slices.Contains(r.Targets, target)
}

// ModelJudges lists the judges that are language models, which the offline judge is not.
func (r Rules) ModelJudges() []Model {
	return slices.DeleteFunc(slices.Clone(r.Judges), func(m Model) bool { return m.Provider == Offline })
}

// HasModelJudge reports whether any judge is a language model.
func (r Rules) HasModelJudge() bool { return len(r.ModelJudges()) > 0 }

// Plan yields every conversation of a run in input order: by script, then target, then attempt.
func (s *Suite) Plan() iter.Seq2[Key, *Script] {
	return func(yield func(Key, *Script) bool) {
		for i := range s.Scripts {
			script := &s.Scripts[i]
			rules := s.RulesFor(script)
			for t := range s.Targets {
				target := s.Targets[t].Name
				if !rules.Plays(target) {
					continue
				}
				for attempt := range max(rules.Attempts, 1) {
					if !yield(Key{Script: script.ID, Target: target, Attempt: attempt + 1}, script) {
						return
					}
				}
			}
		}
	}
}

// Script finds a script by id, or returns nil. It searches the list.
func (s *Suite) Script(id string) *Script {
	for i := range s.Scripts {
		if s.Scripts[i].ID == id {
			return &s.Scripts[i]
		}
	}
	return nil
}

// Target finds a target by name, or returns nil.
func (s *Suite) Target(name string) *TargetSpec {
	for i := range s.Targets {
		if s.Targets[i].Name == name {
			return &s.Targets[i]
		}
	}
	return nil
}
