package judge

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"audition/engine/eval"
	"audition/engine/internal/llm"
)

// Why a simulated user stops.
const (
	GoalMet = "goal_met"
	GaveUp  = "gave_up"
)

const goesOn = "continue"

const (
	userInstructions = `You play a person who is chatting with an assistant in order to reach a goal. ` +
		`Write that person's next message: short, in their voice, one step at a time. Never write for the assistant.
The status is "continue" while you have something to say, "goal_met" once the assistant has really done what you came for, ` +
		`and "gave_up" once it is clear that it will not. ` +
		`With those two, the message is your last, and is still sent: leave it empty unless the assistant must hear it.`
	userShape  = `{"status": "<continue, goal_met or gave_up>", "message": "` + blankMessage + `"}`
	userSchema = `{"type":"object","properties":{"status":{"type":"string","enum":["continue","goal_met","gave_up"]},` +
		`"message":{"type":"string"}},"required":["status","message"],"additionalProperties":false}`
)

// User is a model that plays the user. It keeps no state, so it serves many conversations at once.
type User struct{ client *llm.Client }

// UserTurn is the user's next move: a message, an ending, or a last message with its ending.
type UserTurn struct {
	Message string
	// Ending is GoalMet or GaveUp, and empty while the user goes on.
	Ending string
	Usage  eval.Usage
}

// NewUser makes no request.
func NewUser(m eval.Model, pool *llm.Pool) (*User, error) {
	client, err := pool.Client(m)
	if err != nil {
		return nil, fmt.Errorf("user_model %w", err)
	}
	return &User{client}, nil
}

// Next asks what the user does after the history, whose secrets the caller has masked. written counts the
// messages that this user has sent, as the history may begin with a script's.
// Beside an error, the turn still holds the usage.
func (u *User) Next(ctx context.Context, sim eval.Simulation, history []eval.Message, written int) (UserTurn, error) {
	turn, err := u.next(ctx, sim, history, written, "")
	if err != nil || len(sim.Facts) == 0 {
		return turn, err
	}
	return u.keepToFacts(ctx, sim, history, written, turn)
}

// next asks once. A correction says what was wrong with the answer before.
func (u *User) next(ctx context.Context, sim eval.Simulation, history []eval.Message, written int, correction string) (UserTurn, error) {
	// A user does not see the assistant's instructions, nor its tool calls.
	history = slices.DeleteFunc(slices.Clone(history), func(m eval.Message) bool { return m.Role == eval.RoleSystem })
	for i := range history {
		history[i].Activity = nil
	}
	brief := "\nYour goal: " + sim.Goal + "\n"
	if sim.Persona != "" {
		brief = "\nWho you are: " + sim.Persona + brief
	}
	cue := "\nYou are the user above. What is your next move?"
	if len(history) == 0 {
		cue = "\nNothing has been said yet. Open the conversation."
	}
	parts := append(appendMessages(withFacts(brief, sim.Facts), history), part{text: cue + correction})
	turn, spent, err := ask(ctx, u.client, compose(userInstructions+answerWith(userShape), parts, nil),
		llm.Request{Schema: json.RawMessage(userSchema)},
		func(answer string, data []string) (UserTurn, error) {
			turn, err := readUserTurn(answer, data)
			if turn.Ending != "" && (len(history) == 0 || written == 0 && turn.Message == "") {
				return UserTurn{}, errors.New("it ends the conversation before it has said anything")
			}
			return turn, err
		})
	turn.Usage = spent.usage
	return turn, err
}

func readUserTurn(answer string, data []string) (UserTurn, error) {
	o, err := readObject(answer, data, "status", "message")
	if err != nil {
		return UserTurn{}, err
	}
	status, err := o.label("status", goesOn, GoalMet, GaveUp)
	if err != nil {
		return UserTurn{}, err
	}
	var turn UserTurn
	if o["message"].Type == gjson.String {
		turn.Message = o.text("message")
	}
	if status != goesOn {
		turn.Ending = status
	} else if turn.Message == "" {
		return turn, errors.New(`it goes on, but has no text in "message"`)
	}
	return turn, nil
}
