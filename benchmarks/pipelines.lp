% Lists every pipeline, and labels it by the constraints. The caller supplies step/1, algorithm/1, and for each
% constraint C: scope(C, Z) and one of needs(C, S), bans(C, S) or orders(C, S, T). None of them is disputed.

pipeline(nil).
pipeline((S, P)) :- pipeline(P), lacks(P, S).
lacks(nil, S) :- step(S).
lacks((T, P), S) :- pipeline((T, P)), lacks(P, S), S != T.

applies(C, A) :- scope(C, A), algorithm(A).
applies(C, A) :- scope(C, classification), algorithm(A).

breaks(P, C) :- needs(C, S), lacks(P, S).
breaks(P, C) :- bans(C, _), pipeline(P), not lacks(P, S) : bans(C, S).
% (S, P) is P with S appended.
disorders((S, P), C) :- pipeline((S, P)), orders(C, S, T), not lacks(P, T).
disorders((S, P), C) :- pipeline((S, P)), disorders(P, C).
breaks(P, C) :- disorders(P, C).

defeated(P, A) :- breaks(P, C), applies(C, A).
accepted(P, A) :- pipeline(P), algorithm(A), not defeated(P, A).
