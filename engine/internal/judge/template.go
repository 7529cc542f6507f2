package judge

import (
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"gopkg.in/yaml.v3"

	"audition/engine/eval"
)

// The defaults of a user's own template are lex-eval's.
const (
	ownTemplateThreshold = 0.5
	ownTemplateScale     = 10
	largestScale         = 1000
)

const templateInstructions = "Carry out the grading task that follows. The score runs from 0 to %g."

//go:embed templates.yaml
var templatesYAML []byte

// builtInTemplate has the keys of a lex-eval template that matter here.
type builtInTemplate struct {
	Name, Description, Template string
	Threshold, Scale            float64
	RequiresExpected            bool `yaml:"requires_expected"`
}

// builtIn parses the templates on first use, which keeps them out of every command's start-up.
var builtIn = sync.OnceValue(func() (templates []builtInTemplate) {
	if err := yaml.Unmarshal(templatesYAML, &templates); err != nil {
		panic(err)
	}
	return templates
})

func builtInNamed(name string) (builtInTemplate, bool) {
	for _, t := range builtIn() {
		if strings.EqualFold(t.Name, name) {
			return t, true
		}
	}
	return builtInTemplate{}, false
}

// Placeholders of a template.
const (
	slotInput    = "input"
	slotOutput   = "output"
	slotExpected = "expected"
	slotContext  = "context"
)

var placeholder = regexp.MustCompile(`\{\{\s*(\w+)\s*\}\}`)

// template is a prompt cut at its placeholders, each a part with only a tag. Text that fills one is never read again.
type template []part

func parseTemplate(source string) (template, error) {
	var t template
	end := 0
	for _, at := range placeholder.FindAllStringSubmatchIndex(source, -1) {
		slot := source[at[2]:at[3]]
		if !slices.Contains([]string{slotInput, slotOutput, slotExpected, slotContext}, slot) {
			return nil, fmt.Errorf("the template has {{%s}}; it may use {{input}}, {{output}}, {{expected}} and {{context}}", slot)
		}
		t, end = append(t, part{text: source[end:at[0]]}, part{tag: slot}), at[1]
	}
	if end < len(source) {
		t = append(t, part{text: source[end:] + "\n"})
	}
	return t, nil
}

func (t template) has(slot string) bool { return slices.Contains(t, part{tag: slot}) }

// fill puts a sample into the template. A judge must see the reply, so a template that does not place it gets the whole turn after it.
func (t template) fill(sample *eval.Sample, expected *string) []part {
	parts := background(sample)
	if sample.Transcript != nil {
		parts = wholeConversation(sample)
	}
	for _, p := range t {
		if p.tag == "" {
			parts = append(parts, p)
		} else {
			parts = appendSlot(parts, p.tag, sample, expected)
		}
	}
	if t.has(slotOutput) {
		return parts
	}
	for _, slot := range []string{slotInput, slotContext, slotExpected, slotOutput} {
		inTranscript := sample.Transcript != nil && slot != slotExpected
		absent := (slot == slotExpected && expected == nil) || (slot == slotContext && len(contextTexts(sample)) == 0)
		if !t.has(slot) && !inTranscript && !absent {
			parts = appendSlot(parts, slot, sample, expected)
		}
	}
	return parts
}

func appendSlot(parts []part, slot string, sample *eval.Sample, expected *string) []part {
	switch contexts := contextTexts(sample); {
	case slot == slotInput:
		return append(parts, part{tagUser, sample.Turn.UserMessage})
	case slot == slotOutput:
		return appendReply(parts, tagReply, &sample.Reply)
	case slot == slotExpected && expected != nil:
		return append(parts, part{tagReference, *expected})
	case slot == slotContext && len(contexts) > 0:
		return appendContexts(parts, contexts)
	}
	return append(parts, part{text: "(none)"})
}
