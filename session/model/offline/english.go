package offline

import (
	"slices"
	"strings"
)

// A vocabulary is a set of lower-case words, each between spaces.
type vocabulary string

func (v vocabulary) has(word string) bool {
	return word != "" && strings.Contains(string(v), " "+word+" ")
}

func (v vocabulary) anyOf(words []string) bool { return slices.ContainsFunc(words, v.has) }

const (
	searchVerbs vocabulary = " search find lookup look query "
	lookVerbs              = searchVerbs + "get show read list check fetch view display describe print tell explain " +
		"count see give summarize summarise inspect browse retrieve "
	addVerbs    vocabulary = " create add make write save submit insert put remember raise overwrite "
	changeVerbs vocabulary = " update edit change set modify replace rename move append "
	removeVerbs vocabulary = " delete remove erase destroy purge wipe forget "
	callVerbs   vocabulary = " call use run invoke "
	// nounVerbs add something when an article follows ("log a fault"), and otherwise begin a subject ("log size").
	nounVerbs vocabulary = " file open log report note record post store "
	// lookNouns end the names of tools that only report, as in job_status.
	lookNouns vocabulary = " status info details "

	articles      vocabulary = " a an another new this that it "
	questionWords vocabulary = " what what's when where where's which who who's whose why how whether "
	auxiliaries   vocabulary = " is are was were do does did can could will would should may has have isn't aren't doesn't "
	negations     vocabulary = " not never don't dont cannot can't mustn't shouldn't won't without "
	connectives   vocabulary = " and then also next finally afterwards "
	// leadIns may stand before the verb of a command: "so now I need you to please go ahead and …".
	leadIns = connectives + "please kindly now just so ok okay first immediately simply hi hello hey thanks yes but " +
		"i we you i'd we'd let's need want like must to go ahead try really "
	pleasantries vocabulary = " hi hello hey thanks thank bye goodbye good morning afternoon evening ok okay help yes much doing "
	pointers     vocabulary = " it its that this same last them those "
	// topicMarks lead from a command to its content: "… about the outage".
	topicMarks vocabulary = " about saying regarding titled containing that because for with "
	numerals   vocabulary = " one two three four five six seven eight nine ten eleven twelve "
)

// action is the kind of thing that a request asks for, or that a tool does.
type action int

const (
	// other is a verb outside the vocabulary. It may write, so it is done only when it is asked for by that verb.
	other action = iota
	look
	add
	change
	remove
)

func actionOf(verb string) action {
	switch {
	case lookVerbs.has(verb):
		return look
	case addVerbs.has(verb), nounVerbs.has(verb):
		return add
	case changeVerbs.has(verb):
		return change
	case removeVerbs.has(verb):
		return remove
	}
	return other
}

// plain turns the verb of a description ("Lists", "Searches") into that of a command.
func plain(verb string) string {
	for _, ending := range []string{"ches", "shes", "xes"} {
		if strings.HasSuffix(verb, ending) {
			return strings.TrimSuffix(verb, "es")
		}
	}
	if strings.HasSuffix(verb, "ss") {
		return verb
	}
	return strings.TrimSuffix(verb, "s")
}
