% Admissible sets. With clingo's domain heuristic set to make the shown atoms true, and each model's subsets ruled out
% (--heuristic=Domain --dom-mod=true,show --enum-mode=domRec), the models are the preferred extensions.
{ in(X) } :- arg(X).
beaten(Y) :- in(X), att(X, Y).
:- in(X), beaten(X).
:- in(Y), att(X, Y), not beaten(X).
#show in/1.
