if exists('b:current_syntax')
  finish
endif

" Of two items that start at the same place, the later one wins.
syntax match hamletPredicate /\<\k\+\ze\s*(/
syntax match hamletLabel /\<\k\+\ze\s*:/
syntax match hamletVariable /\<[A-Z_]\k*/
syntax keyword hamletConstant true false none
syntax match hamletOperator /=<\|<=\|>=\|\\=\|[-~<>=]/
syntax match hamletArrow /:\=\%(=>\|->\|⇒\)\|:/
syntax match hamletNumber /-\=\<\d\+\%(\.\d\+\)\=\%([eE][-+]\=\d\+\)\=/
syntax region hamletString start=/\z(["']\)/ skip=/\\./ end=/\z1\|$/
syntax match hamletComment /[%#].*/ contains=@Spell
syntax region hamletComment start=+/\*+ end=+\*/+ contains=@Spell
syntax sync fromstart

highlight default link hamletPredicate Keyword
highlight default link hamletLabel Function
highlight default link hamletVariable Type
highlight default link hamletConstant Constant
highlight default link hamletOperator Operator
highlight default link hamletArrow Operator
highlight default link hamletNumber Number
highlight default link hamletString String
highlight default link hamletComment Comment

let b:current_syntax = 'hamlet'
