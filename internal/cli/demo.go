package cli

import (
	"github.com/spf13/cobra"

	"audition/internal/app"
)

func (p *program) demoCommand() *cobra.Command {
	var choices app.Choices
	var gate app.Gate
	var address string
	var agent, explore bool
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Watch a built-in bot being tested; needs no key",
		Long: `Tests two versions of a built-in bot, of which the second has faults. It needs no key and no
network. It exits with 1, because it finds those faults.`,
		Example: `  audition demo
  audition demo --agent
  audition demo --explore`,
		Args: needs(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if address != "" {
				return p.serveDemo(address)
			}
			job := p.app.DemoJob
			if agent {
				job = p.app.AgentDemoJob
			}
			if explore {
				job = p.app.ExploreDemoJob
			}
			j, err := job(cmd.Context(), &choices, &gate)
			if err != nil {
				return err
			}
			return p.play(j)
		},
	}
	addSuiteFlags(cmd.Flags(), &choices)
	addRunFlags(cmd.Flags(), &gate)
	cmd.Flags().BoolVar(&agent, "agent", false, "test two versions of an agent with tools and a backend instead")
	cmd.Flags().BoolVar(&explore, "explore", false, "look for the faults that an agent's passing tests miss")
	cmd.Flags().StringVar(&address, "serve", "", "only serve the bots, for the examples and the starter suite")
	cmd.Flags().Lookup("serve").NoOptDefVal = "127.0.0.1:8000"
	return cmd
}

func (p *program) serveDemo(address string) error {
	url, err := p.app.ServeDemo(address)
	if err != nil {
		return err
	}
	p.notice("Serving POST %[1]s/v1/chat, %[1]s/v2/chat and %[1]s/rag; Ctrl-C ends.", url)
	<-p.lifetime.Done()
	return app.Interrupted
}
