package starter

import (
	_ "embed"
	"encoding/json"
	"regexp"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"audition/internal/plain"
)

const offline = "offline"

//go:embed demo.yaml
var demo string

// ForDemo is a suite for the bot of `audition demo --serve`.
func ForDemo(judge string) string {
	return strings.Replace(demo, "judges: [offline]", "judges: ["+judge+"]", 1)
}

// ForBot is a suite that says hello to a bot.
func ForBot(bot *Bot, judge string) (string, error) {
	target, err := targetYAML(&bot.Target)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	out.WriteString("# An Audition suite. `audition check` validates it, and `audition run` plays it.\n")
	for _, note := range bot.Notes {
		out.WriteString("# " + plain.Line(note) + "\n")
	}
	out.WriteString(target + "\njudges: [" + judge + "]")
	if judge == offline {
		out.WriteString("   # decides only what is plain; a model, such as openai or anthropic, decides every reply")
	}
	out.WriteString("\n\nscripts:\n  - id: hello\n")
	if bot.System != "" {
		out.WriteString("    messages: [{role: system, content: " + quoted(bot.System) + "}]\n")
	}
	out.WriteString("    interactions:\n      - user_message: " + Hello + "\n        checks: [{type: regex, value: '\\S'}]   # it says something\n        ")
	// By words alone, a sound bot that greets differently each time would fail.
	if judge == offline || strings.TrimSpace(bot.Reply) == "" || strings.Contains(bot.Reply, "${") {
		out.WriteString("# ")
	}
	out.WriteString("reference_reply: " + quoted(bot.Reply) + "\n")
	return out.String(), nil
}

// quoted writes text on one line, with escapes that YAML shares with Go.
func quoted(text string) string {
	return strconv.Quote(strings.ToValidUTF8(strings.TrimSpace(text), ""))
}

// targetYAML goes by way of JSON, which keeps the order of keys and the digits of numbers.
func targetYAML(target *Target) (string, error) {
	type named struct {
		Name string `json:"name"`
		*Target
		// Provider stands in for Tap, so that a list of one is written as a word.
		Provider json.RawMessage `json:"tap,omitempty"`
	}
	written := named{Name: "bot", Target: target}
	if target.Python != "" {
		written.Name = "agent"
	}
	if len(target.Tap) == 1 {
		written.Provider, _ = json.Marshal(target.Tap[0]) // text always encodes
	} else if len(target.Tap) > 1 {
		written.Provider, _ = json.Marshal(target.Tap)
	}
	raw, err := json.Marshal(map[string][]named{"targets": {written}})
	if err != nil {
		return "", err
	}
	var root yaml.Node
	if err := yaml.Unmarshal(raw, &root); err != nil {
		return "", err
	}
	restyle(&root, 0)
	var out strings.Builder
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err = encoder.Encode(&root)
	return out.String(), err
}

var needsNoQuotes = regexp.MustCompile(`^[A-Za-z][\w./-]*(:[A-Za-z_][\w.]*)?$`)

// restyle puts what is short on one line, and drops needless quotes. It returns about how wide the node is.
func restyle(n *yaml.Node, depth int) (width int) {
	const targetDepth, shortLine = 3, 80
	width = len(n.Value) + 3
	for _, child := range n.Content {
		width += restyle(child, depth+1)
	}
	if n.Kind == yaml.ScalarNode && needsNoQuotes.MatchString(n.Value) || n.Kind != yaml.ScalarNode && (depth <= targetDepth || width > shortLine) {
		n.Style = 0
	}
	return width
}
