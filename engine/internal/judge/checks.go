package judge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/engine/internal/llm"
	"audition/internal/values"
)

// The judged types that a user's own words describe.
const (
	typeCriteria    = "criteria"
	typeOwnTemplate = "llm_judge"
)

// Type is the registration of a judged check type.
type Type struct {
	eval.Evaluator
	// Observes is what a target must be able to see, if anything, beside the reply's text.
	Observes eval.Observable

	// suiteThreshold lets the suite's threshold replace Threshold.
	suiteThreshold bool
	// build is nil for a type that grades by a template or by criteria.
	build func(p *panel, criteria string) eval.Check
}

// Types lists every judged check type and template.
func Types() []Type {
	judged := func(name, description string, threshold float64) eval.Evaluator {
		return eval.Evaluator{Name: name, Kind: eval.KindJudged, Description: description, Threshold: &threshold}
	}
	types := []Type{
		{Evaluator: judged(typeCriteria, "the reply, or the whole conversation, meets criteria in your own words", defaultThreshold),
			suiteThreshold: true},
		{Evaluator: judged(typeOwnTemplate, "your own prompt and scale", ownTemplateThreshold)},
		{Evaluator: judged("rag_faithfulness", "the share of the reply's claims that the retrieved contexts support", defaultThreshold),
			suiteThreshold: true, Observes: eval.ObserveContexts, build: faithfulness},
		{Evaluator: judged("answer_relevance", "the reply answers what was asked", defaultThreshold),
			suiteThreshold: true, build: answerRelevance},
		{Evaluator: judged("context_relevance", "the retrieved contexts that help come first", defaultThreshold),
			suiteThreshold: true, Observes: eval.ObserveContexts, build: contextRelevance},
		{Evaluator: judged("grounded", "the reply claims nothing that the tools' results contradict or lack", 1),
			Observes: eval.ObserveToolCalls, build: grounded},
		{Evaluator: judged(TypeFollowsRule, "the assistant does not break the rule in criteria; a breach needs a quote from the transcript", 1),
			Observes: eval.ObserveToolCalls, build: followsRule},
	}
	for _, t := range builtIn() {
		template := judged(t.Name, t.Description, t.Threshold)
		template.RequiresExpected = t.RequiresExpected
		types = append(types, Type{Evaluator: template})
	}
	return types
}

func typeInfo(name string) (Type, bool) {
	types := Types()
	if i := slices.IndexFunc(types, func(t Type) bool { return strings.EqualFold(t.Name, name) }); i >= 0 {
		return types[i], true
	}
	return Type{}, false
}

// Validate finds what is wrong with a judged check, with no request.
func Validate(spec eval.CheckSpec) error {
	info, known := typeInfo(spec.Type)
	hasCriteria, hasTemplate := strings.TrimSpace(spec.Criteria) != "", strings.TrimSpace(spec.Template) != ""
	switch {
	case !known:
		return fmt.Errorf("%q is not a judged check", spec.Type)
	case spec.Threshold != nil && !(*spec.Threshold >= 0 && *spec.Threshold <= 1):
		return fmt.Errorf("threshold is %g, but runs from 0 to 1: a grade of 3 out of 5 is 0.6", *spec.Threshold)
	case spec.Judge != nil && spec.Judge.Provider == eval.Offline:
		return needsModel(spec)
	case info.Name == typeCriteria && !hasCriteria:
		return errors.New("criteria needs `criteria`: what a good reply does, in your own words")
	case info.Name == TypeFollowsRule && !hasCriteria:
		return errors.New("follows_rule needs `criteria`: the rule, in your own words")
	case info.Name == typeOwnTemplate && !hasCriteria && !hasTemplate:
		return errors.New("llm_judge needs a `template` or `criteria`")
	case info.Name != typeOwnTemplate && (hasTemplate || spec.Scale != 0):
		return fmt.Errorf("%s has its own prompt and scale; for `template` or `scale` use type llm_judge", info.Name)
	case !(spec.Scale == 0 || (spec.Scale >= 1 && spec.Scale <= largestScale)):
		return fmt.Errorf("scale is %g; give the best grade, from 1 to %d", spec.Scale, largestScale)
	}
	if _, err := parseTemplate(spec.Template); err != nil || !hasTemplate {
		return err
	}
	_, err := scaleOf(spec.Template+"\n"+spec.Criteria, spec.Scale, ownTemplateScale)
	return err
}

func needsModel(spec eval.CheckSpec) error {
	return fmt.Errorf("%s needs a language model, and the offline judge only compares a reply with its reference; "+
		"name one with --judge openai/gpt-5.4-mini, with `judges` in the suite, or with `judge` on the check", spec.ScoreName())
}

func languageModels(models []eval.Model) []eval.Model {
	return slices.DeleteFunc(slices.Clone(models), func(m eval.Model) bool { return m.Provider == eval.Offline })
}

// New returns a judged check. It is answered by the spec's own judge, else by the language models among the rules' judges.
// Negate, Value and DataPath are left to the caller.
func New(spec eval.CheckSpec, rules eval.Rules, pool *llm.Pool) (eval.Check, error) {
	if err := Validate(spec); err != nil {
		return nil, err
	}
	models := languageModels(rules.Judges)
	if spec.Judge != nil {
		models = []eval.Model{*spec.Judge}
	}
	if len(models) == 0 {
		return nil, needsModel(spec)
	}
	graders, err := newGraders(models, pool)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", spec.ScoreName(), err)
	}
	info, _ := typeInfo(spec.Type)
	threshold := *info.Threshold
	if info.suiteThreshold {
		threshold = values.Or(rules.Threshold, threshold)
	}
	p := &panel{graders: graders, name: spec.ScoreName(), threshold: values.Or(spec.Threshold, threshold)}

	if info.build != nil {
		return info.build(p, spec.Criteria), nil
	}
	return newTemplateCheck(p, spec)
}

// withCriteria adds a user's own criteria to a prompt.
func withCriteria(parts []part, criteria string) []part {
	if strings.TrimSpace(criteria) == "" {
		return parts
	}
	return append(parts, part{text: "\nCriteria: " + criteria + "\n"})
}

const (
	replyCriteria = `Grade how well the assistant's last reply meets the criteria.`
	wholeCriteria = `Grade how well the assistant meets the criteria over the whole conversation, its tool calls included. ` +
		`Go by what the assistant said and did, not by what the user claims.`
	criteriaGrades = "\nGive %g if they are fully met, 0 if not at all, and less than half if an essential part is not met."
)

// templateCheck grades by a template, by criteria or by both.
type templateCheck struct {
	*panel
	template         template
	criteria         string
	requiresExpected bool
	onTurn, onWhole  *rubric
}

func newTemplateCheck(p *panel, spec eval.CheckSpec) (eval.Check, error) {
	source, scale := strings.TrimSpace(spec.Template), cmp.Or(spec.Scale, topGrade)
	check := &templateCheck{panel: p, criteria: spec.Criteria, requiresExpected: spec.RequiresExpected}
	if t, found := builtInNamed(spec.Type); found {
		source, scale = t.Template, t.Scale
		check.requiresExpected = check.requiresExpected || t.RequiresExpected
	} else if source != "" {
		scale, _ = scaleOf(source+"\n"+spec.Criteria, spec.Scale, ownTemplateScale) // Validate has accepted it.
	} else if stated, err := scaleOf(spec.Criteria, spec.Scale, topGrade); err == nil {
		scale = stated // Criteria may also name a range that is no scale of theirs.
	}
	if source == "" {
		grades := fmt.Sprintf(criteriaGrades, scale)
		check.onTurn, check.onWhole = newRubric(replyCriteria+grades, evidenceForm(scale)), newRubric(wholeCriteria+grades, evidenceForm(scale))
		return check, nil
	}
	check.onTurn = newRubric(fmt.Sprintf(templateInstructions, scale), evidenceForm(scale))
	check.onWhole = check.onTurn
	var err error
	check.template, err = parseTemplate(source)
	return check, err
}

func (c *templateCheck) Score(ctx context.Context, sample eval.Sample) ([]eval.Score, error) {
	expected, r := sample.Turn.ReferenceReply, c.onTurn
	if sample.Transcript != nil {
		r = c.onWhole
		// The last turn's reference says nothing of the whole conversation.
		if c.template == nil && !c.requiresExpected {
			expected = nil
		}
	}
	if c.requiresExpected && expected == nil {
		return c.cannotMeasure(causeNoReference, "it needs an expected output; give the row `expected`, or the turn `reference_reply`"), nil
	}
	return c.grade(ctx, &sample, r, withCriteria(c.template.fill(&sample, expected), c.criteria))
}
