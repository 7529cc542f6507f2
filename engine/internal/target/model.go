package target

import (
	"context"
	"fmt"

	"audition/engine/eval"
	"audition/engine/internal/llm"
	"audition/engine/internal/placeholder"
	"audition/engine/internal/tool"
)

// model sends the whole history each turn, so only its tools can keep state.
type model struct {
	spec   *eval.ChatSpec
	client *llm.Client
	system []eval.Message
	tools  *tool.Set
}

func newModel(spec *eval.ChatSpec, env Env) (eval.Target, error) {
	client, err := env.Pool.Client(spec.Model)
	if err != nil {
		return nil, err
	}
	system, err := placeholder.Expand(spec.System, env.Suite.Lookup)
	if err != nil {
		return nil, fmt.Errorf("system: %w", err)
	}
	m := &model{spec: spec, client: client}
	if system != "" {
		m.system = []eval.Message{{Role: eval.RoleSystem, Content: system}}
	}
	if m.tools, err = tool.New(spec, tool.Env{Suite: env.Suite, Secrets: env.Secrets, Code: env.Code}); err != nil {
		return nil, err
	}
	return m, nil
}

func (m *model) Start(id string) eval.Dialogue { return &modelDialogue{model: m, id: id} }

// Stateless holds unless the reply may have called a tool that really runs.
func (m *model) Stateless(reply eval.Reply) bool {
	parameters := m.spec.Model.Parameters
	providerRunsTools := parameters["tools"] != nil || parameters["mcp_servers"] != nil
	return len(reply.ToolCalls) == 0 || !m.spec.RunsTools() && !providerRunsTools
}

type modelDialogue struct {
	*model
	id string
	// session is opened by the first turn that is sent, which in a fork need not be the first of the script.
	session *tool.Session
}

func (d *modelDialogue) Send(ctx context.Context, request eval.Request) (_ eval.Reply, err error) {
	opened := d.session == nil
	if opened {
		if d.session, err = d.tools.Open(ctx, d.id); err != nil {
			return eval.Reply{}, err
		}
	}
	turn := &modelTurn{modelDialogue: d, request: &request, answers: d.session.Turn(&request)}
	if opened {
		for _, offered := range d.session.Tools[len(d.spec.Tools):] { // those of the MCP servers, which the suite does not name
			turn.reply.Offer(offered.Name, offered.Parameters)
		}
	}
	err = turn.play(ctx)
	return turn.finish(), err
}

func (d *modelDialogue) Close(context.Context) error {
	if d.session != nil {
		d.session.Close()
	}
	return nil
}
