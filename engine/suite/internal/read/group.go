package read

import "audition/engine/eval"

// Group is scripts that share their targets and rules: what one suite file becomes.
type Group struct {
	Name string
	At   eval.Position
	// Order is the place of its file on the command line.
	Order int

	// Groups that point to the same target share it.
	Targets []*eval.TargetSpec
	Scripts []eval.Script
	Rules   eval.Rules

	// DefaultJudge asks for the offline judge, unless the options name a judge.
	DefaultJudge bool
	// BareRows are a data set with no suite. The options' evaluators, if any, are all that is asked of it.
	BareRows bool
	// SelfContained groups take no scripts from beside them.
	SelfContained bool
	// NamesScripts means that the file says where its scripts are.
	NamesScripts bool
	// ScriptPolicy is for the scripts given beside it.
	ScriptPolicy KeyPolicy
	// Finish, if set, runs once the group has all its scripts and the options' rules.
	Finish func()

	Concurrency, JudgeConcurrency int
	RateLimits                    map[string]float64
	Repository                    *eval.Repository
}

// LowerBound is the lower of two bounds, where 0 means none.
func LowerBound[T int | float64](a, b T) T {
	if a == 0 || b == 0 {
		return a + b
	}
	return min(a, b)
}
