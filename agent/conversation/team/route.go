package team

import (
	"strings"
	"unicode/utf8"

	"reasonix/agent/log/event"
	"reasonix/providers/phrase"
)

// The routes and depths of event.Route.
const (
	executorOnly    = "executor-only"
	planAndExecute  = "plan-and-execute"
	planForApproval = "plan-for-approval"
	planOnly        = "plan-only"

	light = "light"
	full  = "full"
)

// routeWindow is how much of each end of a long message is read. People put
// their request before or after what they paste.
const routeWindow = 4000

const (
	planNoun   = `(?:plan|proposal|design|approach|outline)`
	planNounZh = `(?:方案|计划|规划|思路|計[劃畫]|規劃)`
	// intent is a plan by another name.
	intent    = `(?:just|only) planning|planning (?:only|first)|(?:a|your) strategy|(?:lay out|list|outline|your) (?:the )?steps|(?:what|how) you(?: plan|'d| would|'ll| will| intend| propose| want to|(?:'re| are) going to)`
	intentZh  = `(?:打算|准备|会)(?:怎么|如何)|你的(?:想法|做法)|列.{0,4}步骤|步骤列`
	consent   = `(?:approv\w+|confirm\w*|sign[- ]off|go[- ]ahead|ok(?:ay)?|say so|say go|agree|review|feedback|reply|input)`
	clauseEnd = `\s*(?:[.,;!]|$)`
	acting    = `(?:implement|execut|chang|edit|modify|touch|writ|cod|appl|start|do|mak|run|proceed)\w*`
)

var (
	waitsForConsent = terms(
		`(?:wait|pause|stop|hold)(?: \w+){0,2} (?:for|until) (?:my|me|i)\b(?: \w+){0,2} `+consent+`|wait for (?:approval|confirmation)`+
			`|(?:until|after|once|unless|when) i(?:'ve| have)? (?:approve|confirm|sign(?:ed)? off|agree|say so|say go|give the go[- ]ahead)\w*`+
			`|(?:get|ask for|need) my `+consent+`|let me `+consent+`(?: \w+){0,3} (?:first|before)|for my (?:approval|confirmation|sign[- ]off)`+
			`|(?:ask|check with|confirm with|run it by) me (?:first|before(?: you)? `+acting+`)|`+planNoun+` for (?:approval|sign[- ]off)|i (?:want|need|would like|have) to `+consent+`(?: \w+){0,3} (?:first|before)`,
		`等(?:我|待我)(?:\p{Han}{0,3})(?:确认|批准|同意|审批|审核|点头)|(?:我|经我)(?:确认|批准|同意|审批|审核)(?:之|以|过)?[后再]|(?:确认|批准|同意)(?:之|以)?后再(?:执行|动手|实现|实施|开始|改)|先(?:让|给)我(?:确认|审批|批准)|等待?(?:确认|批准|审批)|我(?:确认|批准|同意|点头)了?[，,]?[再才]|前先?(?:问|请示)(?:一下)?我|先(?:跟|和|找)我确认|(?:确认|批准|同意)之?前(?:先)?(?:不要|别|不能|不得)`)
	// "Don't start without asking me" demands what "start without asking me" waives.
	demandsConsent = pattern(`\b(?:don't|do not|never|nothing)\b[^.;!]{0,60}\bwithout (?:my ` + consent + `|(?:asking|checking with) me)`)
	plansAndWaits  = pattern(`\b` + planNoun + `\b.{0,60}\b(?:and|then) (?:wait|pause)` + clauseEnd)
	// wantsToSee is a wish to read the plan before the work begins, where a plan is spoken of.
	wantsToSee = terms(
		`(?:i(?:'ll| will| want to| need to|'d like to| would like to| can| should)?|let me|we(?:'ll| will| can)?) (?:\w+ )?(?:review|look|check|read|see|approve|go over|discuss|decide|confirm|sign off)\b[^.;!?]{0,40}\b(?:first|before(?:hand)?|then you|after that|afterwards)`+
			`|(?:show|send|tell|give|walk) (?:me|us)\b[^.;!?]{0,60}\b(?:first|before(?:hand)?|for review)|(?:share|present|propose|outline|explain)\b[^.;!?]{0,60}\b(?:before you|before `+acting+`|for (?:my )?review)|(?:share|present|propose|outline|explain) (?:an?|the|your) `+planNoun+` first|before (?:you )?`+acting+`[^.;!?]{0,30}, (?:share|present|propose|outline|explain)`+
			`|(?:first|before)\b[^.;!?]{0,40}\b(?:show|send|tell|walk) (?:me|us)|run \w+(?: \w+)? (?:by|past) me|for (?:me to|my) (?:review|look|check|approve)|so (?:that )?i can (?:review|approve|check|look)`+
			`|(?:don't|do not) (?:\w+ )?(?:`+acting+`|begin|build) (?:\w+ ){0,3}yet|no (?:code |file )?(?:changes|edits|code|coding|implementation) (?:just )?(?:yet|for now)|hold off`+
			`|(?:(?:can|could|may) (?:i|we)|let's|let us) (?:\w+ )?(?:see|review|discuss|agree|talk|go over)\b[^.;!?]{0,50}\b(?:first|before)|i(?: want| need|'d like| would like) (?:an?|the|your) (?:\w+ )?`+planNoun+` (?:first|before)`+
			`|let me know before|get back to me|check with me|i(?:'ll| will) (?:tell you|let you know|decide) (?:whether|if|when)|(?:(?:an?|your) (?:\w+ )?(?:plan|proposal)|plan first)\b.{0,40}\bi(?:'ll| will| want to| need to) (?:review|approve) it|let me approve|if i (?:like|approve|agree)|`+planNoun+` for review|before\b[^.;!?]{0,40}\bshow it to me`,
		`[给让]我们?先?(?:看|过目|过一遍|审|确认|把关)[^。！？]{0,12}(?:再|之?后|才)|先[^。！？]{0,12}[给让]我们?(?:看|过目|过一遍|审|确认|把关)|我们?先(?:看|审|过|确认)|我们?(?:看|审)(?:过|完|了)[^。！？]{0,4}[再后才]|(?:看|`+planNounZh+`)[^，,。！？]{0,6}再说|先(?:别|不要|不用)(?:急着)?(?:动|改|写|执行|实现|做)`+
			`|先[^。！？，]{0,8}(?:告诉我|发给?我|[跟和给]我[说讲]|讨论|商量|[说讲聊](?:[说讲聊]|一?下))|先[给出写列][^。！？，]{0,12}看看|先[给給]我(?:看|一[个份]|[个份])[^，,。]{0,8}[。？?]?$|我们?[想要]先看|我(?:看|审|確認| ?review)[^。！？，]{0,8}[再才]|[等待]我(?:回复|消息|看|确认)|`+planNounZh+`[，,]?我来?(?:确认|审|看)`)
	wantsNoConsent = terms(`(?:don't|do not|no need to|never|without) (?:wait\w*|ask\w*|show me (?:an?|the|your) `+planNoun+`)`, `(?:不用|不必|无需|不需要|不要|别)(?:等|先?给我看)`)

	wantsOnlyPlan = terms(
		`planning only|(?:just|only) planning|only (?:a )?plan|just a plan|(?:want|need|give me) only the plan|(?:just|only) (?:(?:give|show|write|draft|make|produce|want|need|create)(?: me)? (?:a|an|the)(?: \w+)? `+planNoun+`|plan)`,
		`[只仅](?:需要?|要)?(?:给我?|做|出|写|列|输出|提供)?(?:出)?(?:一[个份下]|个)?\p{Han}{0,4}?`+planNounZh)
	// "Don't just plan" asks for the opposite.
	refusesOnlyPlan = terms(`(?:don't|do not|not|never) (?:just|only)`, `(?:不要|别|不能|不是)[只仅光]`)
	// asksForPlan is a message of one clause whose whole request is a plan.
	asksForPlan = pattern(`^(?:please |can you |could you )?(?:(?:give|show) me|propose|suggest) an? (?:[\w-]+ ){0,3}` + planNoun + `\b[^,;.!?\n]*[.!?]?$|^what(?:'s| is| would be) your ` + planNoun + `\b[^,;.!?\n]*\??$` +
		`|^(?:请|帮我|麻烦)*(?:给我|给出|制定|提供|出)(?:一?[个份])[^，,；;。\n]*` + planNounZh + `[。！]?$`)
	goesOn = terms(`and|then|first|before`, `并|然后|再|后|先`)
	// In "the plan-only route" the words name a thing and ask for nothing.
	saysPlanOnly  = pattern(`(?:^|[.,;:!(\n]|\b(?:and|but|please|just|is|give me an?))\s*plan[- ]only\b|\bplan only\b|\bplan-only(?: mode)?` + clauseEnd)
	forbidsAction = pattern(
		`\b(?:don't|do not|without|never) (?:actually )?(?:(?:implement|execut|start|begin|proceed|build)\w*(?: (?:it|this|that|anything|them|yet))*` + clauseEnd + `|` + acting + ` (?:anything|any (?:code|files?|changes|edits)|it yet)\b|` + acting + ` (?:the )?code(?: yet)?` + clauseEnd + `)` +
			`|\bno (?:(?:code )?(?:changes|edits)|code|coding|implementation)(?: yet| for now| please)?` + clauseEnd + `|\b(?:and|then) stop(?: there)?` + clauseEnd +
			`|(?:不要|别|不用|先不|暂不|不必|无需|[，,；]不)(?:实际)?(?:执行|实现|实施|动手|(?:修改|改动|改|写|动)(?:任何)?(?:代码|文件|东西)|(?:修改|改动|改)[。！，]?$)`)
	// "Don't change any files under vendor" fences the work in and does not forbid it.
	fence        = pattern(`\b(?:anything|any (?:code|files?)) (?:else|under|outside|other than|except)\b`)
	mentionsPlan = terms(planNoun+`|`+intent, planNounZh+`|`+intentZh)
	// otherPlan is a plan that is settled already, or a thing that is only called so.
	otherPlan = terms(
		`(?:before (?:you )?|don't |do not )?(?:implement|follow|execute|carry out|apply|(?:ahead|on|go|continue|proceed) with|according to|stick to) (?:the|this|that|your|my|our) (?:\w+ )?`+planNoun+
			`|`+planNoun+` (?:(?:looks|sounds|is) (?:good|fine|great|ok|okay|approved)|approved)|^(?:great|good|nice) `+planNoun+`|(?:step|part|phase) \w+ of (?:the|your) plan|(?:i|we) plan (?:to|on)|`+planNoun+`\.(?:md|txt)`+
			`|(?:pricing|subscription|billing|free|pro|paid|premium|query|terraform|focus) `+planNoun+`|`+planNoun+` (?:field|page|table|column|selector|picker|price|system|token)s?`,
		`(?:按照?|根据|执行|采?用)(?:这个?|那个|该|上面的?|刚才的?|你的|我的)?`+planNounZh+`(?:之?前)?|第[一二三]个`+planNounZh+`|方案 ?[一二三a-c1-3](?:[，,。 ]|$)|`+planNounZh+`(?:没问题|不错|很好|可以[，,。了])|(?:付费|订阅|定价|套餐|配色|查询)`+planNounZh+`|计划任务|我们?计划`)
	// stillOpen is an otherPlan that is not to be carried out yet.
	stillOpen  = pattern(`^(?:before|don't|do not) |前$`)
	skipsPlan  = terms(`(?:don't|do not|no need to|without|skip(?: the)?|no) (?:plan|planning|planner)|just do it`, `(?:不用|不要|不必|无需|不需要|跳过|别)(?:先)?(?:做|写|出)?(?:规划|计划|方案)|直接(?:改|做|执行|动手|实现)`)
	plansFirst = terms(
		`plan (?:(?:it|this|that) )?(?:out )?first|first,? (?:make |write |draft |create )?(?:a )?plan|(?:make|write|draft|create|start with) a plan|plan,? (?:and )?then|plan before`,
		`先(?:做|写|出|给出?|制定|列)?(?:一?[个份下]|好)?`+planNounZh+`|规划(?:一下|后)`)

	shortReply = pattern(`^(?:(?:y|yes|yeah|yep|no|nope|ok|okay|sure|thanks|thank you|please|continue|go on|go ahead|carry on|proceed|do it|do that|try again|again|lgtm|looks good|sounds good|(?:the )?(?:first|second|third|last)(?: one)?|option \w|\d+|好的?|是的?|对|行|可以|不用?|嗯|继续|谢谢|就这样|再试一次|重试|开始|执行|第[一二三]个|吧)[\s,.!，。！]*)+$`)
	changes    = terms(
		`add|implement|build|create|write|fix|change|update|modify|edit|refactor|rewrite|redesign|migrate|port|rename|replace|remove|delete|drop|move|split|merge|extract|convert|upgrade|bump|optimi[sz]e|improve|clean up|speed up|make|set up|support|integrate|introduce|enable|disable|deploy|correct|handle|rotate|switch|overhaul|restructure`,
		`添加|增加|新增|加[个上一入]|实现|创建|编写|写[个一]|修复|修改|修一|改|更新|重构|重写|迁移|重命名|替换|删|移除|移动|拆分|合并|提取|转换|升级|优化|清理|支持|接入|集成|引入|启用|禁用|部署|修正|补充|补上|换成`)
	// A question may name a change without asking for it.
	question = pattern(`^\W*(?:what|why|where|when|who|which|how|is|are|does|did|was|were|explain|describe|show|print|list|find|search|read|summari[sz]e|tell me|review|compare|count|run|check|look)\b` +
		`|^\s*(?:请|帮我|麻烦)*(?:解释|说明|介绍|列出|查找|搜索|查看|看看|看一下|找出|找一下|总结|阅读|统计|运行|跑|审查|对比)|是什么|什么是|为什么|在哪|哪里|哪些|怎么(?:工作|实现|用)的|是否|有没有|多少`)
	followsUp = terms(`(?:and|then|also)(?: then| please)? (?:add|implement|fix|change|update|refactor|rewrite|remove|delete|replace|migrate|make)|[.?!]\s+(?:please )?(?:fix|add|change|update|remove|refactor)`, `(?:并且?|然后|再|顺便|请)(?:把.{1,20})?(?:修复|修改|改|重构|添加|删|实现|优化)`)
	atomic    = terms(
		`typos?|spelling|comment|docstring|whitespace|indentation|one[- ]line|single line|line \d+|version number|bump|unused import|log (?:line|message)|rename (?:the )?(?:variable|local|parameter|function|method)|(?:change|set) \S+(?: \w+){0,3} from \S+ to`,
		`错别字|错字|拼写|注释|缩进|一行|第\s*\d+\s*行|版本号|文案|变量名|从\s*\S{1,12}\s*改[成为]`)
	// One plain change to one named file is small whatever it is.
	pinpoint = pattern(`^(?:please )?(?:rename \S+(?: \w+){0,2} to \S+|(?:change|set) (?:\S+ ){1,3}to \S+|(?:remove|delete) (?:the )?unused(?: \S+){1,2}) in \S+\.\w+\.?$` +
		`|^(?:please )?(?:change|set) (?:\S+ ){1,3}in \S+\.\w+ to \S+$|^(?:please )?(?:rename|change) (?:\S+ ){1,4}to +_ *\.?$|^请?把.{0,30} _ 改[成为] _ *。?$`)
	spreads = terms(`across|throughout|end[- ]to[- ]end|everywhere|(?:whole|entire) (?:codebase|project|repo\w*|app\w*|system)|(?:all|every) (?:the )?(?:modules?|packages?|services?|endpoints?|callers?|layers?)|architecture|front-?end and (?:the )?back-?end|back-?end and (?:the )?front-?end|redesign|overhaul|restructure`,
		`跨(?:模块|服务|端|层)|整个(?:项目|代码库|仓库|系统)|所有(?:模块|服务|接口|调用)|全局|架构|前后端|前端和后端|端到端`)
	risky = terms(`auth|authentication|authori[sz]ation|oauth|passwords?|permissions?|security|encryption|secrets?|credentials|payments?|billing|migrat\w+|schema|production|race condition|deadlock|concurrency|data loss|public api`,
		`认证|鉴权|授权|权限|密码|安全|加密|密钥|支付|计费|迁移|表结构|生产环境|线上|竞态|死锁|并发`)
	vague = terms(`(?:improve|optimi[sz]e|clean up|refactor|moderni[sz]e) (?:it|this|things|everything|performance|the (?:code|codebase|project|app|performance))|make (?:it|this|things|the \w+) (?:better|faster|nicer|cleaner|more \w+)|somehow`,
		`(?:优化|改进|重构|整理)(?:一下)?(?:代码|项目|性能)?\s*[。！!]?\s*$|更好用?|想办法`)
	listItem = pattern(`(?m)^\s*(?:[-*•]\s|\d+[.)、])|[；;]`)
)

// situation is what the host knows for sure about a turn, beside its words.
type situation struct {
	mode event.Mode
	// synthetic is set when the model gets something other than what was typed.
	synthetic bool
}

// wantsPlanFirst reports whether a message asks for a plan, and for no work until it is seen.
func wantsPlanFirst(text string) bool {
	// Most messages are let through before the other patterns are compiled.
	if !mentionsPlan.in(strings.ReplaceAll(strings.ToLower(text), "’", "'")) || !mentionsPlan.in(request(text)) {
		return false
	}
	way := route(text, situation{mode: event.ModeNormal}).Route
	return way == planForApproval || way == planOnly
}

// request is the part of a message that is judged: a person's own words, in which only a
// plan that is still to be agreed is called one.
func request(text string) string {
	// Quotes are found in the whole text, so that a cut cannot turn one inside out.
	if text = ownWords(text); len(text) > 2*routeWindow {
		text = text[:routeWindow] + "\n" + text[len(text)-routeWindow:]
	}
	return otherPlan().ReplaceAllStringFunc(strings.TrimSpace(text), func(found string) string {
		if stillOpen.in(found) {
			return found
		}
		return mentionsPlan().ReplaceAllString(found, "_")
	})
}

// route decides, from a person's own words, whether and how the planner works on
// a message. It asks no model, so the same message always takes the same way.
func route(text string, s situation) event.Route {
	words := request(text)
	changing := changes.in(words) && !question.in(words) || followsUp.in(words)
	forbidden := forbidsAction.in(fence().ReplaceAllString(words, "_"))
	structured := listItem.count(words) >= 3

	switch {
	case s.mode == event.ModePlan:
		return to(executorOnly, "", phrase.New("Plan mode plans by itself"))
	case s.synthetic:
		return to(executorOnly, "", phrase.New("a command's prompt"))
	case waitsForConsent.in(words) && !wantsNoConsent.in(words), demandsConsent.in(words), plansAndWaits.in(words):
		return to(planForApproval, full, phrase.New("asked to wait for approval"))
	case skipsPlan.in(words) && !forbidden:
		return to(executorOnly, "", phrase.New("asked to skip planning"))
	case wantsOnlyPlan.in(words) && !refusesOnlyPlan.in(words), saysPlanOnly.in(words):
		return to(planOnly, full, phrase.New("asked for a plan only"))
	case mentionsPlan.in(words) && wantsToSee.in(words) && !wantsNoConsent.in(words):
		return to(planForApproval, full, phrase.New("asked to wait for approval"))
	case asksForPlan.in(words) && !goesOn.in(words), mentionsPlan.in(words) && forbidden:
		return to(planOnly, full, phrase.New("asked for a plan only"))
	case plansFirst.in(words):
		return to(planAndExecute, full, phrase.New("asked to plan first"))
	case shortReply.in(words):
		return to(executorOnly, "", phrase.New("a short reply"))
	case !changing && (question.in(words) || strings.HasSuffix(words, "?") || strings.HasSuffix(words, "？")), forbidden:
		return to(executorOnly, "", phrase.New("it only reads"))
	case (atomic.in(words) || pinpoint.in(words)) && !spreads.in(words) && !structured && changes.count(words) <= 2:
		return to(executorOnly, "", phrase.New("one small edit"))
	case spreads.in(words):
		return to(planAndExecute, full, phrase.New("it spans several parts"))
	case structured:
		return to(planAndExecute, full, phrase.New("it has several requirements"))
	case risky.in(words):
		return to(planAndExecute, full, phrase.New("it is risky"))
	case vague.in(words):
		return to(planAndExecute, full, phrase.New("it is open-ended"))
	case s.mode == event.ModeGoal:
		return to(planAndExecute, full, phrase.New("it is a goal"))
	case !changing && utf8.RuneCountInString(words) < 16:
		return to(executorOnly, "", phrase.New("a short reply"))
	}
	return to(planAndExecute, light, phrase.New("a bounded change"))
}

func to(route, depth string, reason phrase.Phrase) event.Route {
	return event.Route{Route: route, Depth: depth, Reason: reason.String(), Phrase: reason}
}
