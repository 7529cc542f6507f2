//go:build unix

package cli

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"
)

// TestSkill follows what `audition skill` prints, on the tutorial's agent.
func TestSkill(t *testing.T) {
	t.Parallel()
	r := tutorialReader{project: newProject(t), port: startStandIn(t)}
	if err := os.CopyFS(r.dir, os.DirFS("../../examples/tutorial")); err != nil {
		t.Fatal(err)
	}
	r.write(".env", "OPENAI_BASE_URL=http://127.0.0.1:"+r.port+"/v1\nOPENAI_API_KEY=example-key-1234567890\n")
	r.followPage(r.start("skill").exits(0).stdout.String())
}

func TestSkillHasFrontMatterAndNamesOnlyRealFlags(t *testing.T) {
	var front struct{ Name, Description string }
	parts := strings.SplitN(skill, "---\n", 3)
	if err := yaml.Unmarshal([]byte(parts[1]), &front); err != nil || parts[0] != "" || front.Name != "audition" || front.Description == "" {
		t.Errorf("got the front matter %+v, %v", front, err)
	}
	var usage strings.Builder
	for _, command := range new(program).rootCommand().Commands() {
		command.InitDefaultHelpFlag()
		usage.WriteString(command.UsageString())
	}
	for _, flag := range regexp.MustCompile(`--[a-z][a-z-]+`).FindAllString(skill, -1) {
		if !regexp.MustCompile(flag + `[ \[]`).MatchString(usage.String()) {
			t.Errorf("no command has %s", flag)
		}
	}
}
