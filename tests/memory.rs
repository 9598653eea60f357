//! What only Inlay's heap promises: the sizes of objects, and that everything can be collected.

use assert_cmd::cargo::cargo_bin_cmd;

fn assert_prints(program: &str, expected: &str) {
    cargo_bin_cmd!("inlay").args(["-e", program]).assert().success().stdout(expected.to_owned());
}

#[test]
fn objects_take_little_more_than_their_contents() {
    let expected = "two_floats 24\nstring_71 80\nstring_161 192\narray_3 32\ngrown_to_101_then_compacted 112\n";
    cargo_bin_cmd!("inlay").arg("benches/probes/sizes.rb").assert().success().stdout(expected);
}

#[test]
fn layout_describes_each_way_of_storing() {
    assert_prints(
        r#"
        class Point; def initialize = (@x = 1; @y = 2); end
        def show(object) = p(Inlay.layout(object).values_at(:storage, :slot_size, :used, :wasted, :variables))
        points = [Point.new, Point.new]
        show points[0]
        p Inlay.layout(points[0])[:shape] == Inlay.layout(points[1])[:shape]
        points[0].instance_variable_set(:@z, 3)
        points[1].remove_instance_variable(:@x)
        points.each { show it }
        show Point.new
        GC.compact
        show points[0]
        show "abc"
        show Array.new(7) { it }
        show 1.5
        "#,
        r#"[:embedded, 24, 24, 0, {"@x": 1, "@y": 2}]
true
[:spilled, 24, 16, 8, {"@x": 1, "@y": 2, "@z": 3}]
[:table, 24, 16, 8, {"@y": 2}]
[:embedded, 32, 24, 8, {"@x": 1, "@y": 2}]
[:embedded, 32, 32, 0, {"@x": 1, "@y": 2, "@z": 3}]
[:embedded, 16, 11, 5, {}]
[:embedded, 64, 64, 0, {}]
[:immediate, 0, 0, 0, {}]
"#,
    );
}

#[test]
fn a_warm_new_with_keywords_allocates_one_object() {
    assert_prints(
        r#"
        class Foo; def initialize(a:) = @a = a; end
        def added = (before = GC.stat(:total_allocated_objects); Foo.new(a: 1); GC.stat(:total_allocated_objects) - before)
        added
        p added
        "#,
        "1\n",
    );
}

#[test]
fn classes_shapes_code_and_symbols_are_collected() {
    assert_prints(
        r##"
        def churn(round)
          2000.times do |i|
            name = "name_#{round}_#{i}"
            Class.new { class_eval("def #{name} = @#{name} = :#{name}") }.new.send(name)
          end
          GC.start
          shape = Inlay.layout(Object.new.tap { it.instance_variable_set("@last_#{round}", 1) })[:shape]
          [GC.stat(:old_objects), Symbol.all_symbols.size, shape]
        end
        first, *, last = Array.new(6) { churn(it) }
        p (last[0] - first[0]) < 500, (last[1] - first[1]) < 500, last[2] < 5000
        "##,
        "true\ntrue\ntrue\n",
    );
}

#[test]
fn a_finalizer_may_itself_collect() {
    let program = "def doom = ObjectSpace.define_finalizer(Object.new, ->(_) { GC.compact; $count += 1 }) && nil
                   $count = 0
                   20.times { doom }
                   GC.start
                   p $count > 10";
    assert_prints(program, "true\n");
}

#[test]
fn compaction_starts_by_itself_unless_told_not_to() {
    let program = r#"
        kept = Array.new(400) { Array.new(1000) { [it] } }
        kept.map! { |page| page.each_slice(10).map(&:first) }
        more = Array.new(400) { Array.new(1000) { "a string of another size #{it}" } }
        p GC.stat(:compact_count) > 0, kept.sum { |page| page.sum(&:first) }
    "#;
    assert_prints(program, "true\n19800000\n");
    assert_prints(&format!("GC.auto_compact = false\n{program}"), "false\n19800000\n");
}

#[test]
fn a_large_heap_is_compacted_in_steps_while_it_changes() {
    assert_prints(
        r#"
        Row = Struct.new(:id, :name)
        def row(id) = Row.new(id, "the name of row number #{id}" * 3)
        rows = Array.new(250_000) { row(it) }.select { it.id % 5 < 2 }
        index = rows.each_slice(10).to_h { |first,| [first.id, first] }
        recent, turn, pauses_that_moved = Array.new(20_000), 0, []
        until GC.stat(:compact_count) > 0
          recent[(turn += 1) % recent.size] = "x" * 600
          next unless turn % 64 == 0

          rows.push(rows.shift)
          index[rows[0].id] = index.delete(rows[0].id) || rows[0]
          pauses_that_moved |= [GC.stat(:total_moved_objects)]
        end
        p pauses_that_moved.size > 3, rows.size, (rows + index.values).all? { it == row(it.id) }
        "#,
        "true\n100000\ntrue\n",
    );
}

#[test]
fn compaction_takes_back_spare_capacity() {
    assert_prints(
        r#"
        require "objspace"
        def grown = [[], +"", {}].tap { |list, text, table| 130.times { list << it; text << "12345678"; table[it] = it } }
        kept = grown
        sizes = -> { kept.map { ObjectSpace.memsize_of(it) } }
        before = sizes.()
        GC.compact
        p before.zip(sizes.()).map { |old, new| new < old * 0.9 }, kept == grown
        "#,
        "[true, true, true]\ntrue\n",
    );
}

#[test]
fn an_empty_literal_learns_its_size_in_both_tiers() {
    let program = r#"
        def one = [] << 1
        def nine = [].push(*1..9)
        def pair = {}.tap { it[:key] = 1 }
        def line = +"" << "a line of" << " some thirty characters"
        def passing = [].push(*1..7)
        GC.auto_compact = false
        kept = Array.new(30_000) { passing; [one, nine, pair, line] }
        p [*kept.last, passing].map { Inlay.layout(it).values_at(:storage, :slot_size) }
    "#;
    let expected = "[[:embedded, 16], [:embedded, 80], [:embedded, 24], [:embedded, 40], [:embedded, 64]]\n";
    assert_prints(program, expected);
    cargo_bin_cmd!("inlay").args(["--no-jit", "-e", program]).assert().success().stdout(expected);
}

#[test]
fn eval_runs_in_the_scopes_that_it_was_compiled_for() {
    assert_prints(
        r#"
        def place = (a = b = c = d = e = 7; binding)
        PLACE = place
        def Warning.warn(*, **) = PLACE.eval("added = 1")
        p PLACE.eval("{twice: 1, twice: 2}; [a, e]")
        "#,
        "[7, 7]\n",
    );
}
