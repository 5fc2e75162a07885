if exists("b:current_syntax")
  finish
endif

syntax keyword trawlDeclaration import const type enum symmetric ordered struct var fn event on init action component
syntax keyword trawlDeclaration embed module fault symbolic assume allow invariant reachable step final progress rate
syntax keyword trawlDeclaration variant let export hidden strong optional urgent routine static override
syntax keyword trawlDeclaration distinct simplification periodic waive
syntax keyword trawlStatement if else for while break continue return choose fair either or match require assert
syntax keyword trawlStatement yield await sleep inject restart note bound try when where mirrors extends expect
syntax keyword trawlStatement holds violated faults
syntax keyword trawlOperator in implies leadsto eventually always within per stops
syntax keyword trawlConstant true false none self
syntax keyword trawlType bool int timer
syntax match trawlStatement "\<\%(at\s\+most\|cut\ze\s*\"\|start\ze\s*{\|by\ze\s*{\)"
syntax match trawlType "\<\%(\u\w*\|\%(set\|queue\|bag\)\ze\[\)"
syntax match trawlBuiltin "\<\%(all\|any\|count\|sum\|min\|max\|merge\|old\|fresh\|acting\|is_read\)\ze("
syntax match trawlNumber "\<\d[0-9_]*\>"
" A field may have the name of a keyword.
syntax match trawlField "\.\@1<!\.\l\w*"
syntax match trawlComment "//.*" contains=@Spell
syntax region trawlString start=+"+ skip=+\\.+ end=+"+ oneline

highlight default link trawlDeclaration Keyword
highlight default link trawlStatement Statement
highlight default link trawlOperator Operator
highlight default link trawlConstant Constant
highlight default link trawlType Type
highlight default link trawlBuiltin Function
highlight default link trawlNumber Number
highlight default link trawlComment Comment
highlight default link trawlString String

let b:current_syntax = "trawl"
