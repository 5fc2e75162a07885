#include "checker/native/jit.h"

#include <dlfcn.h>
#include <llvm-c/Core.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/LLJIT.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/Config/llvm-config.h>

#include <memory>
#include <stdexcept>

namespace trawl::checker {
namespace {

constexpr const char* quick_passes = "always-inline,globaldce,function(mem2reg)";
/// A small part of -O2, which takes several times as long and gains nothing on code like ours.
constexpr const char* thorough_passes =
    "function(sroa,early-cse,simplifycfg),always-inline,globaldce,deadargelim,"
    "function(sroa,early-cse,simplifycfg,instcombine,jump-threading,simplifycfg,"
    "loop(loop-rotate,indvars,loop-unroll-full),sroa,early-cse<memssa>,instcombine,simplifycfg,adce)";

void* symbol(const char* name) {
  static void* const library = dlopen(TRAWL_LLVM_LIBRARY, RTLD_LAZY | RTLD_LOCAL);
  void* found = library != nullptr ? dlsym(library, name) : nullptr;
  if (found == nullptr) {
    throw std::runtime_error("the native engine needs LLVM, and cannot load " TRAWL_LLVM_LIBRARY);
  }
  return found;
}

// The function `name` of LLVM's C interface, with the type that its header gives it.
#define TRAWL_QUOTED(name) #name
#define TRAWL_LLVM(name) reinterpret_cast<decltype(&(name))>(symbol(TRAWL_QUOTED(name)))

template <typename T>
std::unique_ptr<T, void (*)(T*)> owned(T* object, void (*dispose)(T*)) {
  return {object, dispose};
}

auto owned_text(char* text) {
  return owned(text, TRAWL_LLVM(LLVMDisposeMessage));
}

[[noreturn]] void fail(const char* message) {
  throw std::runtime_error(std::string("LLVM cannot compile the model: ") + message);
}

void check(LLVMErrorRef error) {
  if (error != nullptr) {
    fail(owned(TRAWL_LLVM(LLVMGetErrorMessage)(error), TRAWL_LLVM(LLVMDisposeErrorMessage)).get());
  }
}

bool register_this_machine() {
  TRAWL_LLVM(LLVM_NATIVE_TARGETINFO)();
  TRAWL_LLVM(LLVM_NATIVE_TARGET)();
  TRAWL_LLVM(LLVM_NATIVE_TARGETMC)();
  TRAWL_LLVM(LLVM_NATIVE_ASMPRINTER)();
  return true;
}

LLVMTargetMachineRef new_machine(Effort effort) {
  [[maybe_unused]] static const bool registered = register_this_machine();
  const auto triple = owned_text(TRAWL_LLVM(LLVMGetDefaultTargetTriple)());
  LLVMTargetRef target = nullptr;
  char* message = nullptr;
  if (TRAWL_LLVM(LLVMGetTargetFromTriple)(triple.get(), &target, &message) != 0) {
    fail(owned_text(message).get());
  }
  return TRAWL_LLVM(LLVMCreateTargetMachine)(
      target, triple.get(), owned_text(TRAWL_LLVM(LLVMGetHostCPUName)()).get(),
      owned_text(TRAWL_LLVM(LLVMGetHostCPUFeatures)()).get(),
      effort == Effort::Quick ? LLVMCodeGenLevelNone : LLVMCodeGenLevelLess, LLVMRelocPIC,
      LLVMCodeModelSmall);
}

LLVMModuleRef parse(LLVMContextRef context, const std::string& assembly) {
  LLVMMemoryBufferRef buffer =
      TRAWL_LLVM(LLVMCreateMemoryBufferWithMemoryRange)(assembly.c_str(), assembly.size(), "model", 1);
  LLVMModuleRef module = nullptr;
  char* message = nullptr;
  if (TRAWL_LLVM(LLVMParseIRInContext)(context, buffer, &module, &message) != 0) {
    fail(owned_text(message).get());
  }
  return module;
}

void optimise(LLVMModuleRef module, Effort effort) {
  const auto machine = owned(new_machine(effort), TRAWL_LLVM(LLVMDisposeTargetMachine));
  const auto options =
      owned(TRAWL_LLVM(LLVMCreatePassBuilderOptions)(), TRAWL_LLVM(LLVMDisposePassBuilderOptions));
  check(TRAWL_LLVM(LLVMRunPasses)(module, effort == Effort::Quick ? quick_passes : thorough_passes,
                                  machine.get(), options.get()));
}

}  // namespace

Jit::Jit(Effort effort) : effort_(effort) {
  LLVMOrcLLJITBuilderRef builder = TRAWL_LLVM(LLVMOrcCreateLLJITBuilder)();
  TRAWL_LLVM(LLVMOrcLLJITBuilderSetJITTargetMachineBuilder)(
      builder, TRAWL_LLVM(LLVMOrcJITTargetMachineBuilderCreateFromTargetMachine)(new_machine(effort)));
  check(TRAWL_LLVM(LLVMOrcCreateLLJIT)(&jit_, builder));
}

Jit::~Jit() {
  if (LLVMErrorRef error = TRAWL_LLVM(LLVMOrcDisposeLLJIT)(jit_)) {
    TRAWL_LLVM(LLVMConsumeError)(error);
  }
}

bool Jit::add(const std::string& assembly, const std::atomic<bool>& cancelled) {
  const auto context =
      owned(TRAWL_LLVM(LLVMOrcCreateNewThreadSafeContext)(), TRAWL_LLVM(LLVMOrcDisposeThreadSafeContext));
  auto module = owned(parse(TRAWL_LLVM(LLVMOrcThreadSafeContextGetContext)(context.get()), assembly),
                      TRAWL_LLVM(LLVMDisposeModule));
  TRAWL_LLVM(LLVMSetTarget)(module.get(), TRAWL_LLVM(LLVMOrcLLJITGetTripleString)(jit_));
  TRAWL_LLVM(LLVMSetDataLayout)(module.get(), TRAWL_LLVM(LLVMOrcLLJITGetDataLayoutStr)(jit_));
  if (!cancelled) {
    optimise(module.get(), effort_);
  }
  if (cancelled) {
    return false;
  }
  // For memcpy and its kin.
  LLVMOrcDefinitionGeneratorRef process_symbols = nullptr;
  check(TRAWL_LLVM(LLVMOrcCreateDynamicLibrarySearchGeneratorForProcess)(
      &process_symbols, TRAWL_LLVM(LLVMOrcLLJITGetGlobalPrefix)(jit_), nullptr, nullptr));
  LLVMOrcJITDylibRef library = TRAWL_LLVM(LLVMOrcLLJITGetMainJITDylib)(jit_);
  TRAWL_LLVM(LLVMOrcJITDylibAddGenerator)(library, process_symbols);
  check(TRAWL_LLVM(LLVMOrcLLJITAddLLVMIRModule)(
      jit_, library, TRAWL_LLVM(LLVMOrcCreateNewThreadSafeModule)(module.release(), context.get())));
  return true;
}

std::uintptr_t Jit::address_of(const std::string& name) {
  LLVMOrcExecutorAddress address = 0;
  check(TRAWL_LLVM(LLVMOrcLLJITLookup)(jit_, &address, name.c_str()));
  return address;
}

}  // namespace trawl::checker
