package cli

import (
	_ "embed"
	"io"

	"github.com/spf13/cobra"
)

// skill is followed command by command in TestSkill.
//
//go:embed SKILL.md
var skill string

func (p *program) skillCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "skill",
		Short: "Print a SKILL.md that teaches a coding assistant to use Audition",
		Long: `Prints a short guide for a coding assistant: how to connect an agent, write tests, read
failures, and prove a fix without weakening the tests. Save it where your assistant looks
for skills, and save it again after you upgrade Audition.`,
		Example: `  mkdir -p .claude/skills/audition
  audition skill > .claude/skills/audition/SKILL.md`,
		Args:              needs(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(*cobra.Command, []string) error {
			return output(p, map[string]string{"skill": skill}, func(w io.Writer) error {
				_, err := io.WriteString(w, skill)
				return err
			})
		},
	}
}
