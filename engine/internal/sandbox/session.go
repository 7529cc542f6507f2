package sandbox

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"audition/engine/eval"
)

//go:embed driver.py
var driver string

const (
	defaultStepTimeout = 10 * time.Second
	// overtime is how long after its limit a step may take to stop by itself.
	overtime     = 2 * time.Second
	startTimeout = 30 * time.Second
)

// Kinds of Step.
const (
	Setup  = "setup"
	Block  = "block"
	Test   = "test"
	Lambda = "lambda"
)

// Statuses of an Outcome.
const (
	OK = "ok"
	// False is a test that ran and did not hold.
	False    = "false"
	Raised   = "exception"
	TimedOut = "timeout"
	// Invalid is a test or a lambda that is wrongly written.
	Invalid = "invalid"
	// Ended is a step during which the interpreter died, NotRun any step after it.
	Ended  = "ended"
	NotRun = "not run"
)

// Step is a piece of Python. All steps of a run share one namespace.
type Step struct {
	Kind    string        `json:"kind"`
	Source  string        `json:"source"`
	Timeout time.Duration `json:"timeout_ns"`
	// Argument goes to a lambda, or to a test that is a function. With Record, its keys are attributes too.
	Argument any  `json:"argument"`
	Record   bool `json:"record,omitempty"`
	// Names are the variables of a setup, or a lambda's arguments by name.
	Names map[string]any `json:"names,omitempty"`
}

// Outcome is the result of one step.
type Outcome struct {
	Status string `json:"status"`
	Detail string `json:"detail"`
	// Value is a lambda's result as JSON, and Truthy what Python makes of it.
	Value  json.RawMessage `json:"value"`
	Truthy bool            `json:"truthy"`
}

// Run gives an outcome for every step, and the start of what the code printed.
// It isolates the code wherever it can, even if the policy would let it go without.
func (p *Python) Run(ctx context.Context, policy eval.CodePolicy, steps []Step) ([]Outcome, string, error) {
	if err := p.Permitted(policy); err != nil {
		return nil, "", err
	}
	select {
	case p.slots <- struct{}{}:
		defer func() { <-p.slots }()
	case <-ctx.Done():
		return nil, "", ctx.Err()
	}
	s, err := p.start(ctx)
	if err != nil {
		return nil, "", err
	}
	ready := s.ask(Step{Kind: Setup, Timeout: startTimeout})
	outcomes := make([]Outcome, len(steps))
	for i, step := range steps {
		outcomes[i] = s.ask(step)
	}
	printed := s.close()
	if ctx.Err() == nil && ready.Status != OK {
		return nil, "", fmt.Errorf("python3 did not start: %s %s", ready.Detail, printed)
	}
	return outcomes, printed, ctx.Err()
}

// session is one live interpreter.
type session struct {
	ctx      context.Context
	stop     context.CancelCauseFunc
	requests *json.Encoder
	answers  *bufio.Scanner
	// close ends the interpreter and its children, and returns what they printed.
	close func() string
}

func (p *Python) start(ctx context.Context) (*session, error) {
	dir, err := os.MkdirTemp("", "audition-python-")
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancelCause(ctx)
	isolation := "isolated"
	if p.jail == nil {
		isolation = "bare"
	}
	cmd := command(ctx, slices.Concat(p.jail, []string{p.executable, "-I", "-B", "-u", "-X", "utf8", "-c", driver, isolation}))
	printed := &capped{limit: maxStderr}
	cmd.Dir, cmd.Env, cmd.Stderr = dir, p.environment(dir), printed
	requests, inErr := cmd.StdinPipe()
	answers, outErr := cmd.StdoutPipe()
	err = errors.Join(inErr, outErr)
	if err == nil {
		err = startWatched(cmd)
	}
	if err != nil {
		stop(nil)
		return nil, errors.Join(fmt.Errorf("cannot start python3: %w", err), os.RemoveAll(dir))
	}
	// A child that outlives the interpreter must not keep us waiting on its pipes.
	context.AfterFunc(ctx, func() { _, _ = requests.Close(), answers.Close() })
	go limitTasks(ctx, cmd.Process.Pid, stop)
	s := &session{ctx: ctx, stop: stop, requests: json.NewEncoder(requests), answers: bufio.NewScanner(answers)}
	s.answers.Buffer(nil, maxStdout)
	s.close = func() string {
		stop(nil)
		_, _ = wait(cmd), os.RemoveAll(dir) // Every outcome is in by now.
		return string(printed.data)
	}
	return s, nil
}

// environment holds nothing of the user's. Numeric libraries get one thread, as each would reserve memory.
func (p *Python) environment(dir string) []string {
	if p.jail != nil {
		dir = "/tmp"
	}
	path := filepath.Dir(p.executable) + string(os.PathListSeparator) + "/usr/bin" + string(os.PathListSeparator) + "/bin"
	return []string{"PATH=" + path, "HOME=" + dir, "TMPDIR=" + dir, "LANG=C.UTF-8", "OMP_NUM_THREADS=1", "MPLBACKEND=Agg"}
}

// ask sends a step only once the last one is done, with a fresh token that
// its answer must carry. So code cannot answer for a step by writing lines.
func (s *session) ask(step Step) Outcome {
	if s.ctx.Err() != nil {
		return Outcome{Status: NotRun, Detail: "not run, as Python had ended"}
	}
	step.Timeout = cmp.Or(step.Timeout, defaultStepTimeout)
	timer := time.AfterFunc(step.Timeout+overtime, func() { s.stop(fmt.Errorf("%w after %s", ErrTimeout, step.Timeout)) })
	defer timer.Stop()
	outcome, err := s.exchange(step)
	if err == nil {
		return outcome
	}
	s.stop(errors.New("the interpreter exited before this had finished"))
	outcome = Outcome{Status: Ended, Detail: context.Cause(s.ctx).Error()}
	if errors.Is(context.Cause(s.ctx), ErrTimeout) {
		outcome.Status = TimedOut
	}
	return outcome
}

func (s *session) exchange(step Step) (outcome Outcome, err error) {
	request := struct {
		Step
		Token string `json:"token"`
	}{step, rand.Text()}
	if err := s.requests.Encode(request); err != nil {
		return outcome, err
	}
	for s.answers.Scan() {
		if answer, ours := bytes.CutPrefix(s.answers.Bytes(), []byte(request.Token)); ours {
			err = json.Unmarshal(answer, &outcome)
			return outcome, err
		}
	}
	return outcome, cmp.Or(s.answers.Err(), io.ErrUnexpectedEOF)
}
