package eval

// Exploration marks the suite of a session of `audition explore`. Its scripts grow as the search goes on.
type Exploration struct {
	// Budget bounds the conversations that are played, replays included.
	Budget int    `json:"budget"`
	Seed   uint64 `json:"seed"`
	// RulesFile is where the rules of the agent's prompts are kept.
	RulesFile string `json:"rules_file,omitempty" holds:"file"`
	// PromptRules are those rules, once they have been read, and Usage is what splitting the prompts cost.
	PromptRules []PromptRule `json:"prompt_rules,omitempty" holds:"text"`
	Usage       Usage        `json:"usage,omitzero"`
}

// PromptRule is one thing that a prompt tells an agent to do or not to do.
type PromptRule struct {
	Rule string `json:"rule" yaml:"rule"`
	// Prompt names the prompt by its file or its first words, and Line counts from 1.
	Prompt string `json:"prompt,omitempty" yaml:"prompt,omitempty"`
	Line   int    `json:"line,omitempty" yaml:"line,omitempty"`
}

// Variation says how explore made a script.
type Variation struct {
	// Kind is what was changed, such as drop or repeat.
	Kind string `json:"kind" holds:"keyword"`
	// From is the script that was varied. Depth counts the changes since one that a person wrote.
	From  string `json:"from,omitempty" holds:"keyword"`
	Depth int    `json:"depth,omitempty"`
	// PromptRule is the rule that a simulated user tries, counted from 1.
	PromptRule int `json:"prompt_rule,omitempty"`
	// Finding is set for the script that a failure of From was shrunk to.
	Finding *Finding `json:"finding,omitempty"`
}

// Finding is what became of a failure when it was played again and shrunk.
type Finding struct {
	Breach
	// Of the Replays of the shrunk script, Recurred gave the failure. With none, it is not believed.
	Replays  int `json:"replays"`
	Recurred int `json:"recurred"`
	// Minimal is false if the budget ran out before the script was as short as it can be.
	Minimal bool `json:"minimal,omitempty"`
	// Unsaved counts the search's conversations that the session does not hold, and Usage is their cost.
	Unsaved int   `json:"unsaved,omitempty"`
	Usage   Usage `json:"usage,omitzero"`
}

// Breach is one way in which one target breaks one rule. Failures with the same breach are one fault.
type Breach struct {
	Target string `json:"target" holds:"keyword"`
	Check  string `json:"check" holds:"text"`
	// Place tells apart the checks that share a name.
	Place int    `json:"place,omitempty"`
	Cause string `json:"cause,omitempty" holds:"text"`
}

// IsFinding reports whether explore shrank a failure to this script.
func (s *Script) IsFinding() bool { return s.Variation != nil && s.Variation.Finding != nil }
