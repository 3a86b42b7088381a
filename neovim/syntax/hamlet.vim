if exists('b:current_syntax')
  finish
endif

" Of two items that start at the same place, the later one wins.
syntax match hamletFunction /\<\k\+\ze\s*(/
syntax match hamletKeyword /\<\%(use\|sup\|conflict\|undercut\)\ze\s*(/
syntax match hamletLabel /\<\k\+\ze\s*:/
syntax match hamletVariable /\<[A-Z_]\k*/
syntax keyword hamletConstant true false none
syntax match hamletOperator /=<\|<=\|>=\|\\=\|[-~<>=]/
syntax match hamletArrow /:\=\%(=>\|->\|⇒\)\|:/
syntax match hamletNumber /-\=\<\d\+\%(\.\d\+\)\=\%([eE][-+]\=\d\+\)\=/
syntax region hamletString start=/\z(["']\)/ skip=/\\./ end=/\z1\|$/
syntax match hamletComment /[%#].*/ contains=@Spell
syntax region hamletComment start=+/\*+ end=+\*/+ contains=@Spell
syntax sync ccomment hamletComment minlines=100

highlight default link hamletFunction Function
highlight default link hamletKeyword Keyword
highlight default link hamletLabel Type
highlight default link hamletVariable Identifier
highlight default link hamletConstant Constant
highlight default link hamletOperator Operator
highlight default link hamletArrow Keyword
highlight default link hamletNumber Number
highlight default link hamletString String
highlight default link hamletComment Comment

let b:current_syntax = 'hamlet'
