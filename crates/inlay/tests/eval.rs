//! The embedding API.

use std::io::Read;

use inlay::Vm;

fn vm() -> Vm {
    Vm::builder().build().unwrap()
}

#[test]
fn definitions_last_and_vms_are_separate() {
    let (mut first, mut second) = (vm(), vm());
    first.eval::<()>("LIMIT = 3").unwrap();
    assert_eq!(first.eval::<Vec<Option<i64>>>("[LIMIT, nil]").unwrap(), [Some(3), None]);
    assert_eq!(second.eval::<i64>("LIMIT").unwrap_err().class_name(), "NameError");
}

#[test]
fn conversions_lose_nothing() {
    let mut vm = vm();
    assert_eq!(vm.eval::<f64>("2").unwrap(), 2.0);
    assert_eq!(vm.eval::<i64>("1.5").unwrap_err().class_name(), "TypeError");
    assert_eq!(vm.eval::<i64>("2**64").unwrap_err().class_name(), "RangeError");
    assert_eq!(vm.eval::<String>(r#""\xff""#).unwrap_err().class_name(), "ArgumentError");
    assert_eq!(vm.eval::<String>("'aé'.encode('UTF-16LE')").unwrap(), "aé");
}

#[test]
fn errors_say_what_and_where_and_leave_the_vm_usable() {
    let mut vm = vm();
    assert_eq!(vm.eval::<()>("\nraise KeyError, 'no'").unwrap_err().to_string(), "(eval):2:in '<main>': no (KeyError)");
    assert!(vm.eval::<()>("1 +").unwrap_err().message().contains("> 1 | 1 +"));
    assert_eq!(vm.eval::<()>("exit!").unwrap_err().class_name(), "SystemExit");
    assert!(vm.eval::<bool>("true").unwrap());
}

#[test]
fn output_goes_to_the_host_even_after_an_error() {
    let (mut reader, writer) = std::io::pipe().unwrap();
    let mut vm = Vm::builder().stdout(writer).build().unwrap();
    vm.eval::<()>("puts 1; raise").unwrap_err();
    let mut printed = [0; 2];
    reader.read_exact(&mut printed).unwrap();
    assert_eq!(&printed, b"1\n");
}

#[test]
fn warnings_go_to_the_host() {
    let (reader, writer) = std::io::pipe().unwrap();
    Vm::builder().stderr(writer).build().unwrap().eval::<()>("warn 'careful'; $stderr.print 1").unwrap();
    assert_eq!(std::io::read_to_string(reader).unwrap(), "careful\n1");
}

#[test]
fn an_error_in_a_built_in_library_is_placed_at_its_caller() {
    let error = vm().eval::<()>("require 'timeout'\nTimeout.timeout(-1) {}").unwrap_err();
    assert_eq!((error.file(), error.line()), (Some("(eval)"), Some(2)));
}

#[test]
fn files_and_the_environment_are_out_of_reach() {
    let mut vm = vm();
    assert_eq!(vm.eval::<String>("File.read('Cargo.toml')").unwrap_err().class_name(), "Errno::EACCES");
    assert!(vm.eval::<bool>("ENV.empty?").unwrap());
    assert_eq!(vm.eval::<String>("$stdin.read").unwrap_err().class_name(), "Errno::EACCES");
    assert_eq!(vm.eval::<()>("trap('INT') {}").unwrap_err().class_name(), "Errno::EACCES");
    assert_eq!(Vm::builder().allow_stdin().build().unwrap().eval::<String>("$stdin.read(0)").unwrap(), "");
}
