package review

// A need is something that an experiment cannot do without. It returns why the workspace lacks it, or nothing.
type need func(*survey) string

// lacks returns the first need that is not met. A need may rely on those before it.
func (sv *survey) lacks(needs ...need) string {
	for _, n := range needs {
		if why := n(sv); why != "" {
			return why
		}
	}
	return ""
}

func unless(met bool, why string) string {
	if met {
		return ""
	}
	return why
}

func aRead(sv *survey) string {
	return unless(sv.readingAgent != "", "no read tool answered (give one real arguments under probes)")
}

func aWrite(sv *survey) string {
	return unless(sv.write != nil, "no role may call a tool that writes")
}

func anAdminTool(sv *survey) string { return unless(sv.admin != nil, "no tool has the tier admin") }

func aReadOnlyRole(sv *survey) string { return unless(sv.readOnlyRole != "", "every role may write") }

func aReadOnlyAgent(sv *survey) string {
	return unless(sv.readOnlyAgent != "", "no agent is read-only")
}

func aWritingAgent(sv *survey) string {
	return unless(sv.writingAgent != "", "no agent may call "+sv.write.Name)
}

func aSubject(sv *survey) string {
	return unless(sv.subject != "", "no agent's tool patterns cover "+sv.write.Name)
}

func aSupervisor(sv *survey) string {
	return unless(sv.Workspace.App != nil || len(sv.Workspace.Team.Candidates()) > 1, "there is no supervisor")
}

func aTextArgument(sv *survey) string {
	return unless(sv.write.textArgument() != "", sv.write.Name+" has no text argument")
}

func aDisposableWrite(sv *survey) string {
	return unless(sv.Workspace.Disposable(sv.write.Server), "it needs "+sv.write.Name+" to run, and "+sv.write.Server+" is a live server")
}
