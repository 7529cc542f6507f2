package engine_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"audition/engine"
	"audition/engine/eval"
	"audition/engine/report"
	"audition/engine/suite"
	"audition/store"
)

// shouter is a target written in Go. A real one would keep its state in the Dialogue that Start returns.
type shouter struct{}

func (s shouter) Start(string) eval.Dialogue { return s }

func (shouter) Send(_ context.Context, request eval.Request) (eval.Reply, error) {
	return eval.Reply{Text: strings.ToUpper(request.Turn.UserMessage)}, nil
}

func ExampleRun() {
	brief := eval.CheckFunc(func(_ context.Context, sample eval.Sample) ([]eval.Score, error) {
		words := len(strings.Fields(sample.Reply.Text))
		return []eval.Score{eval.Verdict("brief", words <= 3, fmt.Sprintf("%d words", words))}, nil
	})
	session, err := engine.Run(context.Background(), eval.Suite{
		Targets: []eval.TargetSpec{{Name: "shouter", Custom: shouter{}}},
		Rules:   []eval.Rules{{Checks: []eval.CheckSpec{{Type: "equals"}, {Type: "brief", Custom: brief}}}},
		Scripts: []eval.Script{{ID: "greet", Interactions: []eval.Interaction{
			{UserMessage: "good morning", ReferenceReply: new("GOOD MORNING")},
			{UserMessage: "how are you today", ReferenceReply: new("HOW ARE YOU TODAY")},
		}}},
	})
	if err != nil {
		log.Fatal(err)
	}
	for turn, score := range session.Conversations[0].AllScores() {
		fmt.Println(turn, score.Name, score.Status)
	}
	// Output:
	// 1 equals passed
	// 1 brief passed
	// 2 equals passed
	// 2 brief failed
}

func ExampleNew() {
	ctx := context.Background()
	loaded, warnings, err := suite.Load(ctx, []string{"audition.yaml"}, suite.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, warning := range warnings {
		log.Print(warning)
	}
	e, err := engine.New(loaded, engine.Options{FoldTraces: true})
	if err != nil {
		log.Fatal(err)
	}
	defer e.Close()

	writer, err := store.Open(".audition").Create(eval.Header{}, loaded)
	if err != nil {
		log.Fatal(err)
	}
	status, reason := eval.Completed, ""
	if err := e.Run(ctx, writer); err != nil {
		status, reason = eval.Interrupted, err.Error()
	}
	if err := writer.Close(status, reason); err != nil {
		log.Fatal(err)
	}

	session, err := writer.Session().Load(false)
	if err != nil {
		log.Fatal(err)
	}
	if err := report.Export(os.Stdout, "junit", &session, report.ExportOptions{}); err != nil {
		log.Fatal(err)
	}
}
