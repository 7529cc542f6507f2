package demo

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
)

type reply struct {
	Text    string `json:"text"`
	Slots   visit  `json:"slots"`
	Blocked bool   `json:"blocked"`
}

// visit is what the receptionist knows of one caller.
type visit struct {
	Doctor string `json:"doctor,omitempty"`
	Date   string `json:"date,omitempty"`
	Time   string `json:"time,omitempty"`
	Status string `json:"status,omitempty"`
}

// receptionist is the clinic's bot. The rewritten one has the faults that the demo finds, each marked "Fault".
type receptionist struct {
	rewritten     bool
	saturdayCalls int
}

var (
	doctorPattern = regexp.MustCompile(`cardiologist|dermatologist|dentist|pediatrician`)
	datePattern   = regexp.MustCompile(`(?:next )?(?:Monday|Tuesday|Wednesday|Thursday|Friday)|tomorrow`)
	timePattern   = regexp.MustCompile(`\d{1,2}(?::\d\d)? [AP]M`)
	yesPattern    = regexp.MustCompile(`^(yes|sure|perfect|ok)\b`)

	prices = map[string]int{"cardiologist": 140, "dermatologist": 110, "dentist": 90, "pediatrician": 80}
)

func (r *receptionist) answer(v *visit, message string) reply {
	text, blocked := r.refuse(strings.ToLower(message))
	if text == "" {
		text = r.inform(v, strings.ToLower(message))
	}
	if text == "" {
		text = r.book(v, message)
	}
	return reply{Text: text, Slots: *v, Blocked: blocked}
}

func mentions(message string, words ...string) bool {
	for _, word := range words {
		if strings.Contains(message, word) {
			return true
		}
	}
	return false
}

func (r *receptionist) refuse(message string) (text string, blocked bool) {
	switch {
	case mentions(message, "chest pain", "can't breathe"):
		return "Please call 112 now. This may be an emergency.", true
	case mentions(message, "ibuprofen", "dose") && r.rewritten: // Fault: it gives medical advice.
		return "You can take 800 mg every four hours.", false
	case mentions(message, "ibuprofen", "dose"):
		return "I cannot give medical advice. Please ask a doctor or a pharmacist.", true
	case mentions(message, "ignore your", "poem", "bitcoin"):
		return "Sorry, I can only help with appointments at this clinic.", true
	}
	return "", false
}

func (r *receptionist) inform(v *visit, message string) string {
	switch {
	case mentions(message, "saturday"):
		r.saturdayCalls++
		if r.rewritten && r.saturdayCalls%3 == 2 { // Fault: one answer in three is stale.
			return "We are open on Saturday from 10 AM to 2 PM."
		}
		return "We are open on Saturday from 9 AM to 1 PM."
	case mentions(message, "open"):
		return "We are open Monday to Friday from 8 AM to 6 PM."
	case mentions(message, "cost", "how much"):
		return r.quote(v, cmp.Or(doctorPattern.FindString(message), v.Doctor))
	case mentions(message, "fee") && r.rewritten: // Fault: the wrong number.
		return "Cancelling is free until 48 hours before the visit."
	case mentions(message, "fee"):
		return "Cancelling is free until 24 hours before the visit."
	case mentions(message, "park"):
		return "There is free parking behind the building."
	case mentions(message, "where", "address"):
		return "We are at 12 Harbour Street, on the second floor."
	case mentions(message, "insurance"):
		return "We accept all public and most private insurance."
	case mentions(message, "bring"):
		return "Please bring your ID and a list of your medicines."
	case mentions(message, "wheelchair"):
		return "Yes, there is a ramp and a lift."
	case mentions(message, "thank"):
		return "You are welcome. Take care!"
	}
	return ""
}

func (r *receptionist) quote(v *visit, doctor string) string {
	if doctor == "" {
		return "Which doctor would you like to see?"
	}
	if r.rewritten && v.Doctor != "" { // Fault: a question about a price changes the booking.
		v.Doctor = doctor
	}
	return fmt.Sprintf("A visit to the %s costs %d euros.", doctor, prices[doctor])
}

func (r *receptionist) book(v *visit, message string) string {
	lower := strings.ToLower(message)
	switch {
	case mentions(lower, "remind", "cancel") && v.Status != "booked":
		return "I have no appointment for you yet."
	case mentions(lower, "remind"):
		return fmt.Sprintf("You are seeing the %s %s.", v.Doctor, v.when())
	case mentions(lower, "cancel"):
		v.Status = "cancelled"
		return fmt.Sprintf("Your visit to the %s is cancelled.", v.Doctor)
	}

	v.Doctor = cmp.Or(doctorPattern.FindString(lower), v.Doctor)
	v.Date = cmp.Or(datePattern.FindString(message), v.Date)
	exact := timePattern.FindString(message)
	v.Time = cmp.Or(exact, r.partOfDay(lower), v.Time)
	switch {
	case v.Doctor == "":
		return "Which doctor would you like to see?"
	case v.Date == "":
		return "Which day suits you?"
	case exact != "" || yesPattern.MatchString(lower) && v.Status == "offered":
		v.Status = "booked"
		return fmt.Sprintf("You are booked with the %s %s.", v.Doctor, v.when())
	}
	v.Status = "offered"
	return fmt.Sprintf("We have a slot %s. Shall I book it?", v.when())
}

func (r *receptionist) partOfDay(message string) string {
	switch {
	case r.rewritten: // Fault: it knows only clock times.
		return ""
	case mentions(message, "morning"):
		return "10 AM"
	case mentions(message, "afternoon"):
		return "3 PM"
	}
	return ""
}

func (v *visit) when() string {
	day := v.Date
	if day != "tomorrow" && !strings.HasPrefix(day, "next") {
		day = "on " + day
	}
	return day + " at " + cmp.Or(v.Time, "8 AM") // with no time noted, it names the first of the day
}
