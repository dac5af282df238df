# What `cmake --install` and `cpack` take.

install(TARGETS cluster-status DESTINATION bin)
install(FILES docs/cluster-status.1 DESTINATION share/man/man1)
install(FILES src/share/cluster-status.bash
  DESTINATION share/bash-completion/completions RENAME cluster-status)
install(FILES src/share/_cluster-status DESTINATION share/zsh/site-functions)
install(FILES config.example LICENSE README.md DESTINATION share/cluster-status)
install(PROGRAMS install.sh DESTINATION share/cluster-status)
install(DIRECTORY docs widgets src/share/agent src/share/publish
  DESTINATION share/cluster-status USE_SOURCE_PERMISSIONS)

set(CPACK_GENERATOR TGZ)
set(CPACK_STRIP_FILES ON)
include(CPack)
