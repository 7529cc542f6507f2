package target

import (
	"audition/engine/internal/target/protocol"
	"audition/engine/internal/target/protocol/a2a"
	"audition/engine/internal/target/protocol/adk"
	"audition/engine/internal/target/protocol/agui"
	"audition/engine/internal/target/protocol/langgraph"
	"audition/engine/internal/target/protocol/openai"
	"audition/engine/internal/target/protocol/rasa"
	"audition/engine/internal/target/protocol/vercel"
)

// frameworks are the frameworks' own ways to talk, each in a package under protocol/.
var frameworks = map[string]protocolKind{
	"a2a":       speaking(a2a.Framework),
	"adk":       speaking(adk.Framework),
	"ag-ui":     speaking(agui.Framework),
	"langgraph": speaking(langgraph.Framework),
	"openai":    speaking(openai.Framework),
	"rasa":      speaking(rasa.Framework),
	"vercel-ai": speaking(vercel.Framework),
}

func speaking(f *protocol.Framework) protocolKind {
	return protocolKind{build: f.Build, observes: f.Observes, keepsHistory: f.KeepsHistory}
}
