(* The two numbers: slopes bound a convex loss from below, and a point bounds it from above. *)

From Coq Require Import Arith Bool Lia List Lra Psatz QArith Qminmax Qreals Reals.
Require Import Sums Meaning Numbers Convex.
Import ListNotations.
Local Open Scope R_scope.

(** * Numbers: forms without unknowns *)

Definition real (f : form) := value (fun _ => 0) f.
Definition constant (f : form) :=
  forallb (fun e => match fst e with Var _ => false | _ => true end) f.

Lemma constant_value x f : constant f = true -> value x f = real f.
Proof.
  unfold constant. rewrite forallb_forall. intros H. apply sum_ext. now intros [[] c] Hk%H.
Qed.

Definition total (l : list Q) := fold_right (fun a b => Qred (a + b)) 0%Q l.

Lemma total_sum {A} (f : A -> Q) l : Q2R (total (map f l)) = sum (fun a => Q2R (f a)) l.
Proof.
  induction l as [| a l IH]; [cbn; lra |]. rewrite sum_cons, <- IH, <- Q2R_plus. apply Q2R_red.
Qed.

Definition lower bits (f : form) := total (map (fun '(k, c) =>
  match k with
  | One => c
  | Log n => c * (if Qle_bool 0 c then ln_below else ln_above) bits (inject_Z (Zpos n))
  | Var _ => 0
  end%Q) f).
Definition upper bits (f : form) := (- lower bits (scale (-1) f))%Q.

Lemma lower_le bits f : Q2R (lower bits f) <= real f.
Proof.
  unfold lower. rewrite total_sum. apply sum_le.
  intros [[| n | i] c] _; cbn [fst snd worth]; try lra.
  assert (Hn : 0 < Q2R (inject_Z (Zpos n))) by now rewrite Q2R_integer; apply IZR_lt.
  rewrite Q2R_mult, <- Q2R_integer. destruct (Qle_bool 0 c) eqn:Sign.
  - apply at_most_R in Sign. apply Rmult_le_compat_l; [lra | now apply ln_below_le].
  - apply (f_equal negb), less_R in Sign.
    apply Rmult_le_compat_neg_l; [lra | now apply ln_above_ge].
Qed.

Lemma upper_ge bits f : real f <= Q2R (upper bits f).
Proof.
  pose proof (lower_le bits (scale (-1) f)) as H. unfold upper, real in *.
  rewrite value_scale in H. rewrite Q2R_opp. lra.
Qed.

Definition log (n : positive) : form := if (n =? 1)%positive then [] else [(Log n, 1%Q)].
Definition log_of (c : Q) := minus (log (Z.to_pos (Qnum c))) (log (Qden c)).

Lemma value_log x n : value x (log n) = ln (IZR (Zpos n)).
Proof. unfold log. destruct (Pos.eqb_spec n 1) as [-> |]; [now rewrite ln_1 | cbn; lra]. Qed.

Lemma value_log_of x c : 0 < Q2R c -> value x (log_of c) = ln (Q2R c).
Proof.
  destruct c as [n d]. destruct (Q2R_fraction n d) as [E Hd]. intros H.
  assert (0 < n)%Z by (apply lt_IZR; nra). unfold log_of. rewrite value_minus, !value_log.
  cbn [Qnum Qden]. rewrite Z2Pos.id, <- E, ln_mult by easy. lra.
Qed.

(* Logarithms of coprime integers cancel only if they are written alike. *)
Fixpoint split_common (n : positive) (c : Q) (f : form) : option (form * form) :=
  match f with
  | [] => None
  | e :: f' =>
      let later (_ : unit) := option_map (fun s => (fst s, e :: snd s)) (split_common n c f') in
      match e with
      | (Log m, d) =>
          let '(g, (a, b)) := Pos.ggcd n m in
          if (g =? 1)%positive then later tt
          else Some (combination [((c + d)%Q, log g); (c, log a); (d, log b)], f')
      | _ => later tt
      end
  end.

Fixpoint coprime (fuel : nat) (pending done : form) : form :=
  match fuel, pending with
  | S fuel, (Log n, c) :: others =>
      match split_common n c done with
      | Some (parts, rest) => coprime fuel (add parts others) rest
      | None => coprime fuel others (add [(Log n, c)] done)
      end
  | S fuel, e :: others => coprime fuel others (add [e] done)
  | _, _ => add pending done
  end.

(* Each step divides the product of the integers, or moves one of them. *)
Definition cancelled (f : form) :=
  let size := fold_right (fun e => Nat.add match fst e with Log n => Pos.size_nat n | _ => 1 end) in
  coprime (5 * size O f) f [].

Lemma split_common_value x n c f : forall parts rest, split_common n c f = Some (parts, rest) ->
  value x parts + value x rest = value x ((Log n, c) :: f).
Proof.
  induction f as [| [k d] f IH]; [easy |]. intros parts rest. cbn [split_common].
  assert (Hlater : option_map (fun s => (fst s, (k, d) :: snd s)) (split_common n c f) =
    Some (parts, rest) -> value x parts + value x rest = value x ((Log n, c) :: (k, d) :: f)).
  { destruct (split_common n c f) as [[a b] |]; [| easy]. intros [= <- <-].
    specialize (IH a b eq_refl). rewrite !value_cons in *. lra. }
  destruct k as [| m |]; try easy. pose proof (Pos.ggcd_correct_divisors n m) as H.
  destruct (Pos.ggcd n m) as (g & a & b), (g =? 1)%positive; [easy |]. destruct H as [-> ->].
  set (new := combination _). intros [= <- <-]. unfold new.
  rewrite value_combination, !sum_cons, !value_cons. cbn [fst snd worth sum map fold_right].
  rewrite !value_log, !Pos2Z.inj_mul, !mult_IZR, !ln_mult, Q2R_plus by now apply IZR_lt. ring.
Qed.

Lemma value_coprime x fuel :
  forall f done, value x (coprime fuel f done) = value x f + value x done.
Proof.
  induction fuel as [| fuel IH]; intros [| [k c] f] done; try apply value_add. cbn [coprime].
  destruct k as [| n |]; [| destruct (split_common n c done) as [[parts rest] |] eqn:E |].
  2: apply (split_common_value x) in E.
  all: rewrite IH, value_add, !value_cons, ?value_nil in *; lra.
Qed.

Lemma lower_cancelled bits f : Q2R (lower bits (cancelled f)) <= real f.
Proof.
  eapply Rle_trans; [apply lower_le |]. unfold real, cancelled.
  rewrite value_coprime, value_nil. lra.
Qed.

(* The first is exact where the logarithms cancel. *)
Definition is_nonnegative bits (f : form) :=
  constant f && if Qle_bool 0 (lower bits f) then true else Qle_bool 0 (lower bits (cancelled f)).
Definition is_positive bits (f : form) := constant f && less 0 (lower bits f).

Theorem is_nonnegative_spec bits f x : is_nonnegative bits f = true -> 0 <= value x f.
Proof.
  intros [Hf H]%andb_prop. rewrite constant_value by easy.
  pose proof (lower_le bits f). pose proof (lower_cancelled bits f).
  destruct (Qle_bool 0 (lower bits f)) eqn:E; [apply at_most_R in E | apply at_most_R in H]; lra.
Qed.

Theorem is_positive_spec bits f x : is_positive bits f = true -> 0 < value x f.
Proof.
  intros [Hf H%less_R]%andb_prop. rewrite constant_value by easy. pose proof (lower_le bits f). lra.
Qed.

(** * Fenchel and Young's inequality *)

Lemma maximum_ge ts t : In t ts -> t <= maximum ts.
Proof.
  induction ts as [| a [| b ts] IH]; [easy | intros [-> | []]; apply Rle_refl |].
  intros [-> | H%IH]; [apply Rmax_l | exact (Rle_trans _ _ _ H (Rmax_r _ _))].
Qed.

Lemma maximum_le ts top : ts <> [] -> (forall t, In t ts -> t <= top) -> maximum ts <= top.
Proof.
  induction ts as [| a [| b ts] IH]; intros Hsome H; [easy | apply H; now left |].
  apply Rmax_lub; [apply H; now left | apply IH; auto with datatypes; easy].
Qed.

Lemma exp_tangent r t : 0 <= r -> r * t - (r * ln r - r) <= exp t.
Proof.
  intros [Hr | <-]; [| pose proof (exp_pos t); lra].
  pose proof (Rmult_le_compat_l r _ _ (Rlt_le _ _ Hr) (ln_tangent (exp t) (ln r) (exp_pos t))) as H.
  rewrite ln_exp, exp_ln in H by easy. replace (exp t) with (r * (exp t / r)) by (field; lra). lra.
Qed.

Lemma exps_positive ts : ts <> [] -> 0 < sum exp ts.
Proof.
  destruct ts as [| t ts]; [easy |]. intros _. apply Rplus_lt_le_0_compat; [apply exp_pos |].
  apply (sum_nonneg exp). auto using Rlt_le, exp_pos.
Qed.

Lemma exps_shifted ts c : ts <> [] -> sum (fun t => exp (t - c)) ts = exp (log_sum_exp ts - c).
Proof.
  intros H%exps_positive. unfold Rminus, log_sum_exp. rewrite exp_plus, exp_ln by easy.
  fold (sum exp ts). rewrite <- sum_scale. apply sum_ext. intros. apply exp_plus.
Qed.

Lemma log_sum_exp_le ts c : ts <> [] -> sum (fun t => exp (t - c)) ts <= 1 -> log_sum_exp ts <= c.
Proof.
  intros H. rewrite exps_shifted by easy. pose proof (exp_ineq1_le (log_sum_exp ts - c)). lra.
Qed.

Definition entropy (r : Q) := (r, log_of r).

Definition conjugate (a : atom) (r : list Q) : form :=
  let s := total r in
  match a with
  | LogSumExp => combination (map entropy r)
  | Exp => minus (combination [entropy s]) (number s)
  | Square | SquaredHinge => number (s * s * (1 # 4))
  | Maximum | NonPositive | Zero => []
  end.

Definition admits (t : term) (r : list Q) :=
  (length r =? length (snd t)) &&
  match fst t with
  | LogSumExp | Maximum => forallb (Qle_bool 0) r && Qeq_bool (total r) 1
  | Exp | SquaredHinge | NonPositive => forallb (Qle_bool 0) r
  | Square => length r =? 1
  | Zero => true
  end.

Definition tangent (t : term) (r : list Q) :=
  minus (combination (combine r (snd t))) (conjugate (fst t) r).

Lemma value_entropy x r : 0 <= Q2R r -> Q2R r * value x (log_of r) = Q2R r * ln (Q2R r).
Proof. intros [H | <-]; [now rewrite value_log_of | lra]. Qed.

Lemma unzipped {A B} (l : list A) : forall m : list B, length l = length m ->
  exists pairs, l = map fst pairs /\ m = map snd pairs /\ combine l m = pairs.
Proof.
  induction l as [| a l IH]; intros [| b m] [=]; [now exists [] |].
  destruct (IH m) as (pairs & -> & -> & E); [easy |]. exists ((a, b) :: pairs). cbn. now rewrite E.
Qed.

Theorem fenchel_young w t r : admits t r = true -> term_allows w t ->
  value w (tangent t r) <= term_value w t.
Proof.
  destruct t as [a options]. unfold tangent, term_allows, term_value, options_at.
  intros [(pairs & Hr & Ho & E)%Nat.eqb_eq%unzipped H]%andb_prop. cbn [fst snd] in *.
  rewrite E, value_minus, value_combination. subst r options. clear E. rewrite map_map.
  set (ts := map _ pairs). set (dot := sum _ pairs). pose proof (total_sum fst pairs) as Hs.
  unfold conjugate. set (s := total _) in *.
  assert (Hin : forall e, In e pairs -> In (value w (snd e)) ts)
    by exact (in_map (fun e => value w (snd e)) pairs).
  assert (Hsigns : forallb (Qle_bool 0) (map fst pairs) = true ->
    (forall e, In e pairs -> 0 <= Q2R (fst e)) /\ 0 <= Q2R s /\
    forall top, (forall t, In t ts -> t <= top) -> dot <= Q2R s * top).
  { rewrite forallb_forall. intros Hall.
    assert (Hr : forall e, In e pairs -> 0 <= Q2R (fst e))
      by (intros e He%(in_map fst)%Hall%at_most_R; lra).
    rewrite Hs. repeat split; [easy | now apply sum_nonneg |]. intros top Htop.
    rewrite <- sum_scale. apply sum_le. auto using Rmult_le_compat_l. }
  destruct a; cbn [atom_value atom_allows]; rewrite ?value_nil, ?value_number, ?Q2R_mult; intros Hw.
  - apply andb_prop in H as [H Hone%Qeq_bool_eq%Qeq_eqR]. destruct (Hsigns H) as [Hr _].
    assert (Hsome : ts <> []) by (intros E%map_eq_nil; rewrite Hone, E in Hs; cbn in Hs; lra).
    pose proof (exps_shifted ts (log_sum_exp ts) Hsome) as Hsum. set (c := log_sum_exp ts) in *.
    replace (c - c) with 0 in Hsum by lra. rewrite exp_0 in Hsum. unfold ts in Hsum.
    rewrite value_combination, !sum_map in *. cbn [entropy fst snd].
    assert (Hle : sum (fun e => Q2R (fst e) * value w (snd e)
      - Q2R (fst e) * value w (log_of (fst e)) + Q2R (fst e) * (1 - c)) pairs
      <= sum (fun e => exp (value w (snd e) - c)) pairs).
    { apply sum_le. intros e He%Hr. rewrite value_entropy by easy.
      pose proof (exp_tangent _ (value w (snd e) - c) He). lra. }
    rewrite sum_plus, sum_minus, sum_scale, <- Hs, Hone in Hle. fold dot in Hle. lra.
  - apply andb_prop in H as [H Hone%Qeq_bool_eq%Qeq_eqR]. destruct (Hsigns H) as (_ & _ & Htop).
    specialize (Htop _ (maximum_ge ts)). rewrite Hone in Htop. lra.
  - destruct (Hsigns H) as (_ & Hpos & Htop). specialize (Htop _ (maximum_ge ts)).
    rewrite value_minus, value_number, value_combination. cbn [sum map fold_right entropy fst snd].
    rewrite value_entropy by easy. pose proof (exp_tangent _ (maximum ts) Hpos). lra.
  - destruct pairs as [| e [|]]; try easy. rewrite Hs. cbn.
    pose proof (pow2_ge_0 (value w (snd e) - Q2R (fst e) / 2)). lra.
  - destruct (Hsigns H) as (_ & _ & Htop). set (top := maximum _).
    specialize (Htop top (fun t Ht => maximum_ge (0 :: ts) t (or_intror Ht))).
    pose proof (pow2_ge_0 (top - Q2R s / 2)). lra.
  - destruct (Hsigns H) as (_ & _ & Htop). rewrite Forall_forall in Hw. specialize (Htop 0 Hw). lra.
  - rewrite Forall_forall in Hw. unfold dot. rewrite (sum_ext _ (fun _ => 0)), sum_const; [lra |].
    intros e ->%Hin%Hw. lra.
Qed.

(** * Points, and upper bounds on the atoms there *)

Definition point := list form.
Definition at_point (u : point) (i : nat) := real (nth i u []).
Definition substitute (u : point) (f : form) := combination (map (fun e =>
  (snd e, match fst e with Var i => nth i u [] | k => [(k, 1%Q)] end)) f).

Lemma real_substitute u f : real (substitute u f) = value (at_point u) f.
Proof.
  unfold real, substitute. rewrite value_combination, sum_map. apply sum_ext.
  intros [[] c] _; cbn [fst snd]; f_equal; cbn; lra.
Qed.

Definition holds_at bits (u : point) (f : form) := is_nonnegative bits (substitute u f).

Lemma holds_at_spec bits u f : holds_at bits u f = true -> 0 <= value (at_point u) f.
Proof. rewrite <- real_substitute. apply is_nonnegative_spec. Qed.

Definition greatest (l : list Q) := fold_right Qmax (hd 0%Q l) l.

Lemma greatest_ge l c : In c l -> Q2R c <= Q2R (greatest l).
Proof.
  intros H. apply Qle_Rle. unfold greatest. generalize (hd 0%Q l). intros start.
  induction l; [easy |]. destruct H as [-> | H%IHl]; [apply Q.le_max_l | apply Q.max_le_iff; auto].
Qed.

Definition atom_above bits (a : atom) (ts : list form) : Q :=
  let tops := map (upper bits) ts in
  match a with
  | LogSumExp =>
      let top := greatest tops in
      if ts then 0 else top + ln_above bits (total (map (fun t => exp_above bits (t - top)) tops))
  | Maximum => greatest tops
  | Exp => exp_above bits (greatest tops)
  | Square => let t := hd [] ts in let top := greatest [upper bits t; - lower bits t] in top * top
  | SquaredHinge => let top := greatest (0 :: tops) in top * top
  | NonPositive | Zero => 0
  end%Q.

Lemma maximum_above bits ts : maximum (map real ts) <= Q2R (greatest (map (upper bits) ts)).
Proof.
  destruct ts as [| first ts]; [cbn; lra |]. apply maximum_le; [easy |].
  intros t (f & <- & Hf)%in_map_iff.
  eapply Rle_trans; [apply (upper_ge bits) | now apply greatest_ge, in_map].
Qed.

Lemma log_sum_exp_above bits ts top : ts <> [] -> log_sum_exp (map real ts) <=
  Q2R (top + ln_above bits (total (map (fun t => exp_above bits (t - top)) (map (upper bits) ts)))).
Proof.
  intros Hsome. set (exps := total _).
  assert (H : exp (log_sum_exp (map real ts) - Q2R top) <= Q2R exps).
  { unfold exps. rewrite <- exps_shifted, total_sum, !sum_map by now destruct ts.
    apply sum_le. intros f _. eapply Rle_trans; [| apply exp_above_ge]. apply exp_monotone.
    rewrite Q2R_minus. pose proof (upper_ge bits f). lra. }
  pose proof (ln_above_ge bits exps (Rlt_le_trans _ _ _ (exp_pos _) H)).
  apply (ln_monotone _ _ (exp_pos _)) in H. rewrite ln_exp in H. rewrite Q2R_plus. lra.
Qed.

Lemma atom_above_ge bits a ts : atom_value a (map real ts) <= Q2R (atom_above bits a ts).
Proof.
  destruct a; cbn [atom_value atom_above]; rewrite ?Q2R_mult; try lra.
  - destruct ts as [| t ts]; [| now apply log_sum_exp_above].
    (* There is no such term, but ln 0 is 0. *)
    unfold log_sum_exp, ln. destruct Rlt_dec as [H |]; [exfalso; cbn in H; lra | lra].
  - apply maximum_above.
  - eapply Rle_trans; [apply exp_monotone, (maximum_above bits) | apply exp_above_ge].
  - replace (entry _ 0) with (real (hd [] ts)) by now destruct ts. set (t := hd [] ts).
    pose proof (upper_ge bits t). pose proof (lower_le bits t). set (ends := [_; _]).
    pose proof (greatest_ge ends _ (or_introl eq_refl)).
    pose proof (greatest_ge ends _ (or_intror (or_introl eq_refl))). rewrite Q2R_opp in *. nra.
  - pose proof (maximum_above bits ([] :: ts) : maximum (0 :: map real ts) <=
      Q2R (greatest (0%Q :: map (upper bits) ts))).
    pose proof (maximum_ge (0 :: map real ts) 0 (or_introl eq_refl)). nra.
Qed.

(** * A loss *)

Section Loss.
  Variables (bits : positive) (C : convex).
  Let P := problem_of C.

  Definition proper (g : gold) := forallb (fun e => Qle_bool 0 (snd e)) (fst g).

  (* There is a row of slopes for each term, by its number. A term of weight 0 needs none. *)
  Definition admitted (g : gold) (slopes : list (list Q)) := proper g &&
    forallb (fun '(k, c) => Qeq_bool c 0 || admits (term_at C k) (nth k slopes [])) (fst g).
  Definition minorant (g : gold) (slopes : list (list Q)) : form :=
    add (combination (map (fun '(k, c) => (c, tangent (term_at C k) (nth k slopes []))) (fst g)))
      (snd g).

  Lemma proper_weights g k c : proper g = true -> In (k, c) (fst g) -> 0 <= Q2R c.
  Proof. unfold proper. rewrite forallb_forall. intros H Hk%H%at_most_R. cbn [snd] in Hk. lra. Qed.

  Lemma domain_allows w k : domain P w -> term_allows w (term_at C k).
  Proof.
    intros Hw. unfold term_at. destruct (nth_in_or_default k (terms C) (Zero, [])) as [H | ->].
    - exact (proj1 (Forall_forall _ _) Hw _ H).
    - constructor.
  Qed.

  Theorem minorant_le g slopes w :
    admitted g slopes = true -> domain P w -> value w (minorant g slopes) <= gold_value C w g.
  Proof.
    intros [Hg H]%andb_prop Hw. rewrite forallb_forall in H. unfold minorant.
    rewrite value_add, value_combination, sum_map. apply Rplus_le_compat_r, sum_le.
    intros [k c] Hk. cbn [fst snd]. destruct (orb_prop _ _ (H _ Hk)) as [->%Q2R_null |]; [lra |].
    apply Rmult_le_compat_l; eauto using proper_weights, fenchel_young, domain_allows.
  Qed.

  Definition stationary g slopes := admitted g slopes && constant (minorant g slopes).

  Theorem floor_le g slopes w :
    stationary g slopes = true -> domain P w -> real (minorant g slopes) <= gold_value C w g.
  Proof. intros [H E]%andb_prop. rewrite <- (constant_value w _ E). now apply minorant_le. Qed.

  Definition conditions : list form := flat_map (fun t : term =>
    match fst t with
    | NonPositive => map (minus []) (snd t)
    | Zero => map (minus []) (snd t) ++ snd t
    | _ => []
    end) (terms C).

  Lemma conditions_spec w : domain P w <-> Forall (fun f => 0 <= value w f) conditions.
  Proof.
    unfold conditions. rewrite Forall_flat_map. cbn [P problem_of domain].
    split; apply Forall_impl; intros [[] options]; try now constructor.
    all: unfold term_allows, options_at;
      cbn [fst snd atom_allows]; rewrite ?Forall_app, !Forall_map, !Forall_forall.
    - intros H f Hf%H. rewrite value_minus, value_nil. lra.
    - intros H. split; intros f Hf%H; rewrite ?value_minus, ?value_nil; lra.
    - intros H f Hf%H. rewrite value_minus, value_nil in Hf. lra.
    - intros [H Hup] f Hf. specialize (H f Hf). specialize (Hup f Hf).
      rewrite value_minus, value_nil in H. lra.
  Qed.

  Definition in_domain (u : point) := forallb (holds_at bits u) conditions.

  Theorem in_domain_spec u : in_domain u = true -> domain P (at_point u).
  Proof.
    unfold in_domain. rewrite forallb_forall, conditions_spec, Forall_forall.
    eauto using holds_at_spec.
  Qed.

  Definition term_above (u : point) (t : term) :=
    atom_above bits (fst t) (map (substitute u) (snd t)).
  Definition ceiling (g : gold) (u : point) : Q :=
    total (map (fun '(k, c) => if Qeq_bool c 0 then 0 else c * term_above u (term_at C k))%Q
      (fst g)) + upper bits (substitute u (snd g)).

  Theorem ceiling_ge g u : proper g = true -> gold_value C (at_point u) g <= Q2R (ceiling g u).
  Proof.
    intros Hg. unfold ceiling, gold_value. rewrite Q2R_plus, total_sum, <- real_substitute.
    apply Rplus_le_compat; [apply sum_le | apply upper_ge]. intros [k c] Hk. cbn [fst snd].
    destruct (Qeq_bool c 0) eqn:Null; [rewrite (Q2R_null _ Null); lra |].
    rewrite Q2R_mult. apply Rmult_le_compat_l; [eauto using proper_weights |].
    eapply Rle_trans; [| apply atom_above_ge].
    rewrite map_map, (map_ext _ _ (real_substitute u)). apply Rle_refl.
  Qed.

  Definition first_at (u : point) (z : nat) := (z <? length (scores C)) &&
    forallb (fun other => holds_at bits u (minus (score_at C z) other)) (scores C).

  Theorem first_at_spec u z : link C = [] -> first_at u z = true -> predicts P (at_point u) z.
  Proof.
    intros Hlink [Hz%Nat.ltb_lt H]%andb_prop. rewrite forallb_forall in H. split; [easy |].
    intros other Ho%(nth_In _ [])%H%holds_at_spec. cbn [P problem_of score]. unfold read.
    rewrite Hlink. rewrite value_minus in Ho. unfold score_at, form in *. lra.
  Qed.
End Loss.
