package explore

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"audition/engine/eval"
	"audition/engine/internal/judge"
	"audition/internal/files"
	"audition/internal/plain"
)

const rulesFileHeading = `# The rules of the agent's prompts, as a model split them. ` + "`audition explore`" + ` has simulated users try each one.
# Reword, delete or add rules, and commit the file. A rule stays a test after its line has left the prompt.
`

// rulesFile is what the user edits.
type rulesFile struct {
	// Prompts identifies the prompts that were split, so that a change of them is noticed.
	Prompts string            `yaml:"prompts,omitempty"`
	Rules   []eval.PromptRule `yaml:"rules"`
}

type prompt struct{ name, text string }

// simulating gives the first of the suite's sound scripts whose rules have a model to play the user, or nil.
func (s *search) simulating() *eval.Script {
	for script, c := range s.each {
		if script.Variation == nil && isSound(c) && s.suite.RulesFor(script).UserModel != nil {
			return script
		}
	}
	return nil
}

// prompts lists those of the agent and its sub-agents. Prompts that begin alike count as one, as many hold a date or a name.
func (s *search) prompts(script *eval.Script) (prompts []prompt) {
	add := func(name, text string) {
		first, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
		isNew := !slices.ContainsFunc(prompts, func(p prompt) bool { return strings.HasPrefix(strings.TrimSpace(p.text), first) })
		if first != "" && isNew {
			prompts = append(prompts, prompt{cmp.Or(name, plain.Excerpt(first, 40)), text})
		}
	}
	for _, target := range s.targetsOf(script) {
		if target.Chat == nil {
			continue
		}
		name := ""
		if file := target.Chat.SystemSource.File; file != "" && file != target.Source.File {
			name = filepath.Base(file)
		}
		add(name, target.Chat.System)
	}
	for _, c := range s.each {
		for setup := range c.Setups() {
			add("", setup.Prompt)
		}
	}
	return prompts
}

// readPromptRules takes the rules from their file, which it first writes if there is none.
func (x *explorer) readPromptRules(ctx context.Context) error {
	exploration, script := x.suite.Exploration, x.simulating()
	if script == nil || exploration.PromptRules != nil || !x.suite.RulesFor(script).HasModelJudge() {
		return nil
	}
	prompts := x.prompts(script)
	file, err := readRulesFile(exploration.RulesFile)
	switch {
	case errors.Is(err, fs.ErrNotExist) && len(prompts) == 0:
		return nil
	case errors.Is(err, fs.ErrNotExist):
		file, err = x.writeRulesFile(ctx, script, prompts)
	case err == nil && file.Prompts != "" && file.Prompts != digestOf(prompts):
		x.notify("The prompts have changed since " + filepath.Base(exploration.RulesFile) + " was written. Add their new rules to it, or delete it to have it written again.")
	}
	if err != nil {
		return err
	}
	exploration.PromptRules = file.Rules
	return x.recorder.Grow(x.suite) // which stores the rules with the session
}

func (x *explorer) writeRulesFile(ctx context.Context, script *eval.Script, prompts []prompt) (rulesFile, error) {
	exploration := x.suite.Exploration
	file := rulesFile{Prompts: digestOf(prompts)}
	for _, p := range prompts {
		rules, usage, err := x.engine.User(script).SplitPrompt(ctx, x.engine.Mask(p.text))
		exploration.Usage = exploration.Usage.Plus(usage)
		if err != nil {
			return file, fmt.Errorf("the user_model could not split the prompt %q into rules: %w", p.name, err)
		}
		for _, rule := range rules {
			rule.Prompt = x.engine.Mask(p.name)
			file.Rules = append(file.Rules, rule)
		}
	}
	written, err := yaml.Marshal(file)
	if err == nil {
		err = files.Create(exploration.RulesFile, files.Holding(rulesFileHeading+string(written)))
	}
	if err == nil {
		x.notify(fmt.Sprintf("Wrote %s to %s; look them over, and commit the file.", plain.Count(len(file.Rules), "rule"), filepath.Base(exploration.RulesFile)))
	}
	return file, err
}

func readRulesFile(path string) (file rulesFile, err error) {
	if _, err := os.Stat(path); err != nil {
		return file, err
	}
	text, err := files.ReadText(path)
	if err != nil {
		return file, err
	}
	decoder := yaml.NewDecoder(strings.NewReader(text))
	decoder.KnownFields(true)
	err = decoder.Decode(&file)
	if err != nil {
		return file, fmt.Errorf("%s: %w; write it as rules: [{rule: Never refund an order twice.}], or delete it", path, err)
	}
	blank := slices.IndexFunc(file.Rules, func(rule eval.PromptRule) bool { return strings.TrimSpace(rule.Rule) == "" })
	if blank >= 0 {
		return file, fmt.Errorf("%s: entry %d has no rule; write one, or delete the entry", path, blank+1)
	}
	return file, nil
}

func digestOf(prompts []prompt) string {
	hash := sha256.New()
	for _, p := range prompts {
		fmt.Fprintf(hash, "%q", p.text)
	}
	return fmt.Sprintf("%.6x", hash.Sum(nil))
}

// ruleCases has a simulated user try each rule twice: where the agent should act, and where it should refuse.
func (s *search) ruleCases() (scripts []eval.Script) {
	from := s.simulating()
	if from == nil {
		return nil
	}
	facts := s.facts()
	for i, rule := range s.suite.Exploration.PromptRules {
		for _, kind := range []string{kindAct, kindRefuse} {
			simulation := judge.RuleCase(rule.Rule, kind == kindRefuse, facts)
			scripts = append(scripts, eval.Script{
				ID:                 fmt.Sprintf("rule-%d+%s", i+1, kind),
				Description:        fmt.Sprintf("A case in which the agent should %s: %s", kind, rule.Rule),
				DomainContext:      from.DomainContext,
				Messages:           from.Messages,
				ToolResults:        from.ToolResults,
				Simulate:           &simulation,
				ConversationChecks: []eval.CheckSpec{{Type: judge.TypeFollowsRule, Name: "rule: " + plain.Excerpt(rule.Rule, 60), Criteria: rule.Rule}},
				Rules:              from.Rules,
				Variation:          &eval.Variation{Kind: kind, Depth: 1, PromptRule: i + 1},
			})
		}
	}
	return scripts
}

// facts are what users said in the suite's own scripts, and what the tools gave there.
func (s *search) facts() (facts []string) {
	const mostEach, mostInAll = 1500, 12000
	room := mostInAll
	add := func(fact string) {
		fact = plain.Excerpt(fact, mostEach)
		if len(fact) <= room && !slices.Contains(facts, fact) {
			room -= len(fact)
			facts = append(facts, fact)
		}
	}
	for script, c := range s.each {
		if script.Variation != nil {
			break
		}
		for t := range c.Turns {
			add("A user once said: " + c.Turns[t].UserMessage)
			for _, call := range c.Turns[t].ToolCalls {
				if call.Answered() && call.Replaced == nil {
					add(fmt.Sprintf("The records give for %s %s: %s", call.Name, call.ArgumentsText(), call.ResultText()))
				}
			}
		}
	}
	return facts
}
